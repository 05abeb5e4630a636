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
    methods: [linear, svm, extra-trees, lightgbm, "linear:inputs=all", "svm:inputs=all", "extra-trees:inputs=all", "lightgbm:inputs=all"]
  - name: Orders, fixed convolutions and auto
    methods: ["linear:features=orders", minirocket, auto]
  - name: Networks
    tier: 2
    methods: [lstm, kd, cnn-vit, multiscale, inception-time, chronos]
  - name: The deep ensemble
    tier: 3
    methods: del
  - name: A search for the quicker networks
    tier: 4
    trials: 6
    methods: [{name: lstm tuned, method: lstm}, {name: kd tuned, method: kd}]
  - name: Three seeds
    tier: 5
    seeds: 3
    methods: [extra-trees, lightgbm, "extra-trees:inputs=all", "lightgbm:inputs=all", minirocket, auto, lstm, kd, cnn-vit, multiscale, inception-time]
