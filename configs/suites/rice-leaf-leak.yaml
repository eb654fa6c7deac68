title: How much the published rice-leaf split flatters a model
description: >-
  One model, trained with and without the twins of the test images that the published split has in train. Both rows train
  on as many photos of each class, and are scored on the same test images. It is sized to about half an hour of two cores.
dataset: rice-leaf
seeds: [0, 1, 2]
baseline: clean
recipe:
  epochs: 30
  imgsz: 192
  batch: 8
  optimizer: adamw
  lr: 0.001
  warmup_epochs: 1
  init: imagenet
  augment: {mosaic: 0, scale: 0.2, flipud: 0.5, hsv_s: 0.3, hsv_v: 0.3}
models:
  - {name: clean, model: yolov8n-mobilenetv3}
  - {name: leaked, model: yolov8n-mobilenetv3, leak: true}
tables:
  - {kind: per-class, rows: [clean, leaked], columns: [map50, map50_95, precision, recall]}
