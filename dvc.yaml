# Each stage lists the code that it imports, so that an edit reruns only what it can change. A stage
# that imports much of a package lists the directory, since DVC parses and rewrites all of dvc.lock
# after every stage. All stages validate the whole of params.yaml, which alone needs no dependency.
# Every output is a single file: DVC deletes a directory output with all that a user keeps in it.
stages:
  download:
    cmd: python -m stages.download
    deps:
    - ${data.root}/${data.name}
    - stages/download.py
    - nodewise/io
    - nodewise/config/data.py
    - nodewise/config/reading.py
    - nodewise/config/section.py
    - nodewise/pipeline/storage.py
    - nodewise/data
    - nodewise/tasks
    - nodewise/runtime
    - nodewise/errors.py
    - nodewise/paths.py
    - stages/runner.py
    - requirements.txt
    params:
    - data
    outs:
    - data/raw/nodes.safetensors
    - data/raw/schema.safetensors
    - data/raw/typed_columns.parquet
    - data/raw/features.safetensors
    - data/raw/adjacency.safetensors
    - data/raw/edge_details.safetensors

  preprocess:
    cmd: python -m stages.preprocess
    deps:
    - data/raw/nodes.safetensors
    - data/raw/schema.safetensors
    - data/raw/typed_columns.parquet
    - data/raw/features.safetensors
    - data/raw/adjacency.safetensors
    - data/raw/edge_details.safetensors
    - stages/preprocess.py
    - nodewise/pipeline/preprocess.py
    - nodewise/splitting
    - nodewise/features/adjacency.py
    - nodewise/features/columns.py
    - nodewise/features/encoding.py
    - nodewise/features/fingerprint.py
    - nodewise/evaluation/audit
    - nodewise/evaluation/heterophily.py
    - nodewise/evaluation/task_modules.py
    - nodewise/evaluation/classification/data_audit.py
    - nodewise/evaluation/classification/homophily.py
    - nodewise/evaluation/classification/leaks.py
    - nodewise/evaluation/regression
    - nodewise/config/preprocess.py
    - nodewise/config/reading.py
    - nodewise/config/section.py
    - nodewise/pipeline/storage.py
    - nodewise/data
    - nodewise/tasks
    - nodewise/runtime
    - nodewise/errors.py
    - nodewise/paths.py
    - stages/runner.py
    - requirements.txt
    params:
    - preprocess
    - split
    outs:
    - data/prepared/nodes.safetensors
    - data/prepared/schema.safetensors
    - data/prepared/features.safetensors
    - data/prepared/adjacency.safetensors
    - data/prepared/edge_details.safetensors
    - data/prepared/audit.json
    metrics:
    - metrics/data.json:
        cache: false

  featurize:
    cmd: python -m stages.featurize
    deps:
    - data/raw/nodes.safetensors
    - data/prepared/adjacency.safetensors
    - data/prepared/edge_details.safetensors
    - data/prepared/features.safetensors
    - stages/featurize.py
    - nodewise/pipeline/featurize.py
    - nodewise/features
    - nodewise/config/preprocess.py
    - nodewise/config/reading.py
    - nodewise/config/schema.py
    - nodewise/config/section.py
    - nodewise/config/walks.py
    - nodewise/pipeline/storage.py
    - nodewise/data
    - nodewise/tasks
    - nodewise/runtime
    - nodewise/errors.py
    - nodewise/paths.py
    - stages/runner.py
    - requirements.txt
    params:
    - preprocess.normalization
    - preprocess.self_loops
    - walks
    - model.walk_features
    - ablate
    - baselines.random_walk.enabled
    outs:
    - data/features/structure.safetensors
    - data/features/normalized_adjacency.safetensors
    - data/features/engineered.safetensors
    - data/features/engineering_state.safetensors
    - data/features/baseline_walks.safetensors
    - data/features/model_walks.safetensors

  train:
    cmd: python -m stages.train
    deps:
    - data/prepared/nodes.safetensors
    - data/prepared/features.safetensors
    - data/prepared/adjacency.safetensors
    - data/prepared/edge_details.safetensors
    - data/features/engineered.safetensors
    - data/features/structure.safetensors
    - data/features/normalized_adjacency.safetensors
    - data/features/model_walks.safetensors
    - models
    - stages/train.py
    - nodewise/pipeline/train.py
    - nodewise/ensemble/refitting.py
    - nodewise/estimators
    - nodewise/nn
    - nodewise/features
    - nodewise/config
    - nodewise/pipeline/storage.py
    - nodewise/data
    - nodewise/tasks
    - nodewise/runtime
    - nodewise/errors.py
    - nodewise/paths.py
    - stages/runner.py
    - requirements.txt
    params:
    - preprocess
    - split
    - runs
    - model
    - train
    outs:
    - data/train/runs.safetensors
    - data/train/predictions.safetensors
    - data/train/history.safetensors

  baselines:
    foreach:  # input: its artifact; module and helper: the code that the others do not share
      majority: {input: prepared/nodes, module: majority, helper: __init__}
      logreg: {input: prepared/features, module: logreg, helper: __init__}
      mlp: {input: prepared/features, module: mlp_baseline, helper: estimators/mlp}
      trees: {input: prepared/features, module: trees, helper: estimators/forests}
      label_propagation: {input: prepared/adjacency, module: label_propagation, helper: __init__}
      random_walk: {input: features/baseline_walks, module: random_walk, helper: estimators/logreg}
    do:
      cmd: python -m stages.baselines ${key}
      deps:
      - data/prepared/nodes.safetensors
      - data/${item.input}.safetensors
      - stages/baselines.py
      - nodewise/estimators/${item.module}.py
      - nodewise/${item.helper}.py
      - nodewise/pipeline/baselines.py
      - nodewise/estimators/__init__.py
      - nodewise/estimators/base.py
      - nodewise/estimators/baselines.py
      - nodewise/estimators/fitting.py
      - nodewise/estimators/network.py
      - nodewise/estimators/scaled_input.py
      - nodewise/estimators/tabular.py
      - nodewise/nn
      - nodewise/features/adjacency.py
      - nodewise/features/scaling.py
      - nodewise/config
      - nodewise/pipeline/storage.py
      - nodewise/data
      - nodewise/tasks
      - nodewise/runtime
      - nodewise/errors.py
      - nodewise/paths.py
      - stages/runner.py
      - requirements.txt
      params:
      - runs
      - baselines.${key}
      outs:
      - data/baselines/${key}.safetensors

  members:
    cmd: python -m stages.members
    deps:
    - data/prepared/nodes.safetensors
    - data/prepared/features.safetensors
    - data/prepared/adjacency.safetensors
    - data/prepared/edge_details.safetensors
    - data/features/engineered.safetensors
    - data/features/structure.safetensors
    - data/features/normalized_adjacency.safetensors
    - stages/members.py
    - nodewise/pipeline/members.py
    - nodewise/ensemble/candidates.py
    - nodewise/ensemble/member_fitting.py
    - nodewise/ensemble/refitting.py
    - nodewise/ensemble/weights.py
    - nodewise/estimators
    - nodewise/nn
    - nodewise/features
    - nodewise/config
    - nodewise/pipeline/storage.py
    - nodewise/data
    - nodewise/tasks
    - nodewise/runtime
    - nodewise/errors.py
    - nodewise/paths.py
    - stages/runner.py
    - requirements.txt
    params:
    - ensemble
    - runs
    outs:
    - data/ensemble/members.safetensors

  ablate:
    cmd: python -m stages.ablate
    deps:
    - data/prepared/nodes.safetensors
    - data/prepared/features.safetensors
    - data/prepared/adjacency.safetensors
    - data/prepared/edge_details.safetensors
    - data/features/engineered.safetensors
    - data/features/structure.safetensors
    - data/features/normalized_adjacency.safetensors
    - data/features/model_walks.safetensors
    - models
    - stages/ablate.py
    - nodewise/tuning/ablation.py
    - nodewise/tuning/jobs.py
    - nodewise/evaluation
    - nodewise/estimators
    - nodewise/nn
    - nodewise/features
    - nodewise/config
    - nodewise/pipeline/storage.py
    - nodewise/data
    - nodewise/tasks
    - nodewise/runtime
    - nodewise/errors.py
    - nodewise/paths.py
    - stages/runner.py
    - requirements.txt
    params:
    - ablate
    - preprocess
    - runs
    - model
    - train
    outs:
    - data/results/ablation.json
    plots:
    - metrics/ablation.csv:
        cache: false
        template: scatter
        x: val_score
        y: test_score

  compare:
    cmd: python -m stages.compare
    deps:
    - data/prepared/nodes.safetensors
    - data/prepared/features.safetensors
    - data/prepared/adjacency.safetensors
    - data/prepared/edge_details.safetensors
    - data/features/engineered.safetensors
    - data/features/structure.safetensors
    - data/features/normalized_adjacency.safetensors
    - models
    - stages/compare.py
    - nodewise/tuning
    - nodewise/ensemble/combining.py
    - nodewise/ensemble/refitting.py
    - nodewise/ensemble/weights.py
    - nodewise/evaluation
    - nodewise/features
    - nodewise/estimators
    - nodewise/nn
    - nodewise/config
    - nodewise/pipeline/storage.py
    - nodewise/data
    - nodewise/tasks
    - nodewise/runtime
    - nodewise/errors.py
    - nodewise/paths.py
    - stages/runner.py
    - requirements.txt
    params:
    - compare
    - runs
    - walks
    - train.device
    outs:
    - data/results/leaderboard.json
    - data/ensemble/search_members.safetensors
    plots:
    - metrics/leaderboard.csv:
        cache: false
        template: bar_horizontal
        x: test_score
        y: model

  ensemble:
    cmd: python -m stages.ensemble
    deps:
    - data/prepared/nodes.safetensors
    - data/prepared/schema.safetensors
    - data/prepared/features.safetensors
    - data/prepared/adjacency.safetensors
    - data/prepared/edge_details.safetensors
    - data/features/engineering_state.safetensors
    - data/train/runs.safetensors
    - data/ensemble/members.safetensors
    - data/ensemble/search_members.safetensors
    - data/baselines/majority.safetensors
    - data/baselines/logreg.safetensors
    - data/baselines/mlp.safetensors
    - data/baselines/trees.safetensors
    - data/baselines/label_propagation.safetensors
    - data/baselines/random_walk.safetensors
    - stages/ensemble.py
    - nodewise/pipeline/ensemble.py
    - nodewise/pipeline/saved_model.py
    - nodewise/ensemble/building.py
    - nodewise/ensemble/combining.py
    - nodewise/ensemble/weights.py
    - nodewise/evaluation/calibration.py
    - nodewise/estimators/__init__.py
    - nodewise/estimators/base.py
    - nodewise/features/fingerprint.py
    - nodewise/config
    - nodewise/pipeline/storage.py
    - nodewise/data
    - nodewise/tasks
    - nodewise/runtime
    - nodewise/errors.py
    - nodewise/paths.py
    - stages/runner.py
    - requirements.txt
    params:
    - baselines
    - ensemble
    outs:
    - data/ensemble/predictions.safetensors
    - data/train/model.safetensors

  evaluate:
    cmd: python -m stages.evaluate
    deps:
    - data/prepared/nodes.safetensors
    - data/prepared/adjacency.safetensors
    - data/prepared/audit.json
    - data/ensemble/predictions.safetensors
    - data/train/predictions.safetensors
    - data/train/history.safetensors
    - data/baselines/majority.safetensors
    - data/baselines/logreg.safetensors
    - data/baselines/mlp.safetensors
    - data/baselines/trees.safetensors
    - data/baselines/label_propagation.safetensors
    - data/baselines/random_walk.safetensors
    - stages/evaluate.py
    - nodewise/pipeline/evaluate.py
    - nodewise/evaluation
    - nodewise/config/baselines.py
    - nodewise/config/evaluate.py
    - nodewise/config/models.py
    - nodewise/config/reading.py
    - nodewise/config/runs.py
    - nodewise/config/section.py
    - nodewise/pipeline/storage.py
    - nodewise/data
    - nodewise/tasks
    - nodewise/runtime
    - nodewise/errors.py
    - nodewise/paths.py
    - stages/runner.py
    - requirements.txt
    params:
    - baselines
    - evaluate
    outs:
    - data/results/predictions.csv
    - data/results/embeddings.parquet
    - data/results/audit.json
    - data/results/details.json
    metrics:
    - metrics/summary.json:
        cache: false
    plots:
    - plots/curves.csv:
        cache: false
        template: stages/templates/curves.json
        x: epoch
        y: value
    - plots/confusion.csv:
        cache: false
        template: stages/templates/confusion.json
        x: predicted
        y: actual
    - metrics/classes.csv:
        cache: false
        template: bar_horizontal
        x: f1
        y: class
    - metrics/groups.csv:
        cache: false
        template: bar_horizontal
        x: accuracy
        y: group
    - metrics/runs.csv:
        cache: false
        template: scatter
        x: val_score
        y: accuracy

  plot:
    cmd: python -m stages.plot
    deps:
    - data/prepared/nodes.safetensors
    - data/prepared/adjacency.safetensors
    - data/train/history.safetensors
    - data/results/details.json
    - data/results/audit.json
    - data/results/ablation.json
    - data/results/leaderboard.json
    - metrics/summary.json
    - metrics/data.json
    - stages/plot.py
    - nodewise/report
    - nodewise/version.py
    - nodewise/evaluation
    - nodewise/config
    - nodewise/pipeline/storage.py
    - nodewise/data
    - nodewise/tasks
    - nodewise/runtime
    - nodewise/errors.py
    - nodewise/paths.py
    - stages/runner.py
    - requirements.txt
    params:  # all of them, since the report lists them
    - data
    - preprocess
    - split
    - walks
    - runs
    - model
    - train
    - baselines
    - ensemble
    - ablate
    - compare
    - evaluate
    - plot
    outs:
    - data/results/report.html
    plots:
    - plots/figures/graph.png:
        cache: false
    - plots/figures/embedding.png:
        cache: false
    - plots/figures/curves.png:
        cache: false
    - plots/figures/confusion.png:
        cache: false
    - plots/figures/classes.png:
        cache: false
    - plots/figures/comparison.png:
        cache: false
    - plots/figures/calibration.png:
        cache: false
    - plots/figures/filter.png:
        cache: false
    - plots/figures/ablation.png:
        cache: false
    - plots/figures/leaderboard.png:
        cache: false
