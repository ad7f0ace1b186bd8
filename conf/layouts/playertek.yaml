# A layout seen in PlayerTek exports, metric and imperial.
kind: sessions
columns:
  athlete: Player Name
  date: Date
  session: Session Title
  period: Split Name
  minutes: {Duration: s}
  distance: {Distance (km): km, Distance (m): m, Distance (yd): yd, Distance (miles): mi}
optional:
  top_speed: {Top Speed (m/s): m/s, Top Speed (km/h): km/h, Top Speed (mph): mph}
  type: Tags
  start: Split Start Time
  sprint_distance: {Sprint Distance (m): m, Sprint Distance (yd): yd}
  player_load: Player Load
