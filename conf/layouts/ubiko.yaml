# A layout seen in Ubiko exports.
kind: sessions
columns:
  athlete: player
  date: date
  session: session
  period: task
  minutes: {time: min}
  distance: {total_distance: m}
optional:
  top_speed: {max_speed: km/h}
team_rows: true
date_order: mdy
decimal: ","
