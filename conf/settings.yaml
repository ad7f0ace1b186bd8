# Where and when things run. Nothing here changes a result on a given device.
timezone: # the club's, such as Europe/Oslo; blank for this machine's
tracking_uri: # an MLflow server or database; blank for .matchfit/mlflow.db
device: auto # or cpu, or cuda
jobs: # folds and permutations fitted at once; blank for a stage's share of the cores, at most 8
parallel_stages: 2
