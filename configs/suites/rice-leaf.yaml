title: The four papers' models against YOLOv8n on rice leaf diseases
description: >-
  Each paper's proposed model at scale n, with its own losses, against YOLOv8n on the clean split. All start from scratch.
  The papers train for 100 to 500 epochs at 512 px or more; this suite is sized to under two hours of two cores
  with bf16.
dataset: rice-leaf
seeds: [0, 1, 2]
baseline: yolov8n
recipe:
  epochs: 25
  imgsz: 192
  batch: 8
  optimizer: adamw
  lr: 0.001
  warmup_epochs: 1
  init: scratch
  augment: {mosaic: 0, scale: 0.2, flipud: 0.5, hsv_s: 0.3, hsv_v: 0.3}
models:
  - yolov8n
  - {name: ghost-ca-shape-slide, model: ghost-ca-yolov8n, loss: {box: shape-iou, cls: slide}}
  - hda-yolo
  - swint-yolov8n-p2
  - {name: yolov8n-p2-ema-focal, model: yolov8n-p2-ema, loss: {cls: focal}}
