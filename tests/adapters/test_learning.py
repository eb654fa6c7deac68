"""Every architecture family and each proposed model overfits a few images, from scratch."""

import pytest

from tests.adapters.support import DEVICES, map50, overfit

pytestmark = pytest.mark.slow

FAMILIES = [
    "yolov3-tiny",
    "yolov4",
    "yolov5n",
    "yolov6n",
    "yolov7-tiny",
    "yolov8n",
    "yolov9t",
    "yolov10n",
    "yolo11n",
    "yolo12n",
    "yolo26n",
    "rtdetr-r18",
    "ghost-ca-yolov8n",
    "hda-yolo",
    "swint-yolov8n-p2",
    "yolov8n-p2-ema",
    "faster-rcnn-r18",
    "cascade-mask-rcnn-swin-t",
    "ssd-mobilenetv2",
    "efficientdet-d0",
]
RECIPE = {"epochs": 100, "lr": 0.002, "warmup_epochs": 5}
# Transformers and very deep networks need a gentler rate.
RECIPES = {
    "yolov4": {"lr": 0.0005, "epochs": 40, "imgsz": "128x96"},
    # Fresh boxes are 15 strides wide, and these heads give no target to an object that is far smaller.
    "yolov3-tiny": {"imgsz": "288x192", "epochs": 40},
    **{model: {"imgsz": "192x128", "epochs": 60} for model in ("yolov5n", "yolov8n", "yolov10n", "yolo12n")},
    "rtdetr-r18": {"lr": 0.0005},
    "cascade-mask-rcnn-swin-t": {"lr": 0.0002, "epochs": 40},
}


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("model", FAMILIES)
def test_overfits_four_images(model, device, tmp_path):
    score = map50(*overfit(model, tmp_path, images=4, device=device, **RECIPE | RECIPES.get(model, {})))
    print(f"{model}: mAP50 {score:.3f}")
    assert score >= 0.8
