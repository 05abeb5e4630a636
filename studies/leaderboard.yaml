name: The wearbench leaderboard
about: >-
  One or two methods of each family, on tools that they have never seen, for every task that a public data set has the
  labels for. Each row shows the tuning trials and seeds that it got. cmapss is simulated, and is never averaged with
  the real data. nasa is read in the five channels that every copy has, femto at every 25th snapshot, and cwru-faults in
  the first two seconds of each file. bosch, umich and the two bearing cards cannot be downloaded by wearbench.

# Every part runs on all of these. A table has five folds of tools where one for each tool would cost too much.
tables:
  - datasets:
      - {name: nasa, dataset: "nasa:channels=smcAC+smcDC+vib_table+vib_spindle+AE_table"}
      - phm2010-features
    tasks: [wear, state, rul]
  - {datasets: vicomtech, tasks: [wear, state, rul], splits: "tool:folds=5"}
  - {datasets: ksf, tasks: [wear, rul]}
  - {datasets: [{name: femto, dataset: "femto:every=25"}], tasks: rul, splits: "tool:folds=5"}
  - {datasets: [{name: cmapss, dataset: "cmapss:cap=125"}], tasks: rul, splits: official}
  - datasets:
      - {name: cwru-faults, dataset: "cwru-faults:seconds=2"}
      - bosch
      - umich
      - ottawa-features
      - paderborn-features
    tasks: fault
splits: tool

# `--tiers 1` gives a whole leaderboard by itself. Each later tier adds to it, and trains nothing twice.
parts:
  - name: Classical methods, on the sensors alone and on all inputs
    trials: 10
    methods: [linear, svm, extra-trees, lightgbm, "linear:inputs=all", "svm:inputs=all", "extra-trees:inputs=all", "lightgbm:inputs=all"]
  - name: Methods that need no search
    trials: 0
    methods: [minirocket, auto]
