name: Research on the Prediction Method for the Wear State of Aerospace Titanium Alloy Cutting Tools Based on Knowledge Distillation
about: >-
  The paper's titanium data is private, so NASA's milling runs stand in, in four states of about equal size. The
  paper's teacher learns from PHM2010; here it learns from a table of that data's features, the card
  phm2010-features/card.yaml in the data directory. The paper's tool grouping tests one tool, and here each is tested.
  Its Table 1 compares encoders and decoders on PHM2010's signals. The table of features has no sequence to encode, so
  NASA stands in there too.
datasets:
  - {name: nasa, dataset: "nasa:states=0.15+0.28+0.45"}
tasks: state
parts:
  - name: Tables 5 and 7, tool grouping
    splits: tool
    methods:
      - {name: GRU student, method: "kd:decoder=gru:teacher=phm2010-features", published: {macro_f1: 0.5477}}
      - {name: GRU alone, method: "kd:decoder=gru:teacher=none", published: {macro_f1: 0.5543}}
      - {name: BiGRU student, method: "kd:decoder=bigru:teacher=phm2010-features", published: {macro_f1: 0.5675}}
      - {name: BiGRU alone, method: "kd:decoder=bigru:teacher=none", published: {macro_f1: 0.5418}}
      - {name: FC student, method: "kd:decoder=fc:teacher=phm2010-features", published: {macro_f1: 0.5219}}
      - {name: FC alone, method: "kd:decoder=fc:teacher=none", published: {macro_f1: 0.5328}}
      - {method: gs-xgboost, published: {macro_f1: 0.5070}}
      - {method: attention-cnn, published: {macro_f1: 0.4520}}
      - {method: pcnn-bilstm, published: {macro_f1: 0.5174}}
  - name: Tables 6 and 7, mixed grouping
    splits: mixed
    methods:
      - {name: GRU student, method: "kd:decoder=gru:teacher=phm2010-features", published: {macro_f1: 0.7236}}
      - {name: GRU alone, method: "kd:decoder=gru:teacher=none", published: {macro_f1: 0.6909}}
      - {name: BiGRU student, method: "kd:decoder=bigru:teacher=phm2010-features", published: {macro_f1: 0.7012}}
      - {name: BiGRU alone, method: "kd:decoder=bigru:teacher=none", published: {macro_f1: 0.6961}}
      - {name: FC student, method: "kd:decoder=fc:teacher=phm2010-features", published: {macro_f1: 0.6959}}
      - {name: FC alone, method: "kd:decoder=fc:teacher=none", published: {macro_f1: 0.6810}}
      - {method: gs-xgboost, published: {macro_f1: 0.5801}}
      - {method: attention-cnn, published: {macro_f1: 0.5765}}
      - {method: pcnn-bilstm, published: {macro_f1: 0.5982}}
  - name: Table 1, the 72 encoders and decoders
    splits: case
    methods: encdec:encoder=rnn|gru|lstm|birnn|bigru|bilstm|cnn|transformer:decoder=rnn|gru|lstm|birnn|bigru|bilstm|cnn|transformer|fc
