"""Upload a model to a private repository, and use it from there. Log in first, with `hf auth login`.

python examples/share_a_model.py my-model org/name "A sentence with its [seed]."
"""

import sys

from transformers import pipeline

import case_hf  # noqa: F401  (registers the task)

if __name__ == "__main__":
    folder, repo_id, text = sys.argv[1:]
    pipeline("context-expansion", model=folder).push_to_hub(repo_id)
    print(*(result["term"] for result in pipeline("context-expansion", model=repo_id)(text)), sep="\n")
