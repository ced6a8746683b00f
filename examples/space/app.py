"""The demo page as a Hugging Face Space."""

from case_hf.demo import build_demo, launch
from case_hf.loading import load_pipeline

demo = build_demo(load_pipeline(None))

if __name__ == "__main__":
    launch(demo, host="0.0.0.0")  # a Space is reached from outside its container
