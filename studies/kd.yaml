name: Research on the Prediction Method for the Wear State of Aerospace Titanium Alloy Cutting Tools Based on Knowledge Distillation
about: >-
  The paper's titanium data is private, so NASA's milling runs stand in, in four states of about equal size. The
  paper's teacher learns from PHM2010; here it learns from a table of that data's features, in sequences of four
  consecutive cuts. The rows named "alone" have no teacher, and those named "control" have an untrained one. The three
  trials of each are the paper's three learning rates. The paper's tool grouping tests one tool, and here each is
  tested. Its Table 1 compares encoders and decoders on PHM2010's signals, and NASA stands in there too.
datasets:
  - {name: nasa, dataset: "nasa:states=0.15+0.28+0.45:channels=smcAC+smcDC+vib_table+vib_spindle+AE_table"}
tasks: state
parts:
  - name: Table 5, tool grouping
    splits: tool
    trials: 3
    methods:
      - {name: GRU student, method: "kd:decoder=gru:teacher=phm2010-features", published: {macro_f1: 0.5477}}
      - {name: GRU alone, method: "kd:decoder=gru:teacher=none", published: {macro_f1: 0.5543}}
      - {name: GRU control, method: "kd:decoder=gru:teacher=untrained"}
      - {name: BiGRU student, method: "kd:decoder=bigru:teacher=phm2010-features", published: {macro_f1: 0.5675}}
      - {name: BiGRU alone, method: "kd:decoder=bigru:teacher=none", published: {macro_f1: 0.5418}}
      - {name: BiGRU control, method: "kd:decoder=bigru:teacher=untrained"}
      - {name: FC student, method: "kd:decoder=fc:teacher=phm2010-features", published: {macro_f1: 0.5219}}
      - {name: FC alone, method: "kd:decoder=fc:teacher=none", published: {macro_f1: 0.5328}}
      - {name: FC control, method: "kd:decoder=fc:teacher=untrained"}
  - name: Table 7, the rivals under tool grouping
    splits: tool
    methods:
      - {method: gs-xgboost, published: {macro_f1: 0.5070}}
      - {method: attention-cnn, published: {macro_f1: 0.4520}}
      - {method: pcnn-bilstm, published: {macro_f1: 0.5174}}
  - name: Table 6, mixed grouping
    splits: mixed
    trials: 3
    methods:
      - {name: GRU student, method: "kd:decoder=gru:teacher=phm2010-features", published: {macro_f1: 0.7236}}
      - {name: GRU alone, method: "kd:decoder=gru:teacher=none", published: {macro_f1: 0.6909}}
      - {name: GRU control, method: "kd:decoder=gru:teacher=untrained"}
      - {name: BiGRU student, method: "kd:decoder=bigru:teacher=phm2010-features", published: {macro_f1: 0.7012}}
      - {name: BiGRU alone, method: "kd:decoder=bigru:teacher=none", published: {macro_f1: 0.6961}}
      - {name: BiGRU control, method: "kd:decoder=bigru:teacher=untrained"}
      - {name: FC student, method: "kd:decoder=fc:teacher=phm2010-features", published: {macro_f1: 0.6959}}
      - {name: FC alone, method: "kd:decoder=fc:teacher=none", published: {macro_f1: 0.6810}}
      - {name: FC control, method: "kd:decoder=fc:teacher=untrained"}
  - name: Table 7, the rivals under mixed grouping
    splits: mixed
    methods:
      - {method: gs-xgboost, published: {macro_f1: 0.5801}}
      - {method: attention-cnn, published: {macro_f1: 0.5765}}
      - {method: pcnn-bilstm, published: {macro_f1: 0.5982}}
  - name: Table 1, the 72 encoders and decoders
    splits: case
    methods: encdec:encoder=rnn|gru|lstm|birnn|bigru|bilstm|cnn|transformer:decoder=rnn|gru|lstm|birnn|bigru|bilstm|cnn|transformer|fc
