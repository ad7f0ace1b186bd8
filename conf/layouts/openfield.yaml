# A layout seen in Catapult OpenField exports.
kind: sessions
columns:
  athlete: Player Name
  date: Date
  period: Period Name
  minutes: {Total Duration: "h:mm:ss"}
  distance: {Total Distance: m}
optional:
  top_speed: {Maximum Velocity: km/h}
  start: Unix Start Time
  session: Activity Name
  player_load: Total Player Load
  max_heart_rate: Maximum Heart Rate
  mean_heart_rate: Mean Heart Rate
date_order: dmy
