"""Context-aware semantic expansion. Importing the package registers its classes and the pipeline task."""

from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY

from case_hf.configuration import CaseConfig
from case_hf.loading import BUNDLED_MODEL
from case_hf.modeling import CaseModel
from case_hf.pipeline import TASK, ContextExpansionPipeline
from case_hf.tokenization import CaseTokenizer

__all__ = ["CaseConfig", "CaseModel", "CaseTokenizer", "ContextExpansionPipeline"]

AutoConfig.register(CaseConfig.model_type, CaseConfig)
AutoModel.register(CaseConfig, CaseModel)
AutoTokenizer.register(CaseConfig, CaseTokenizer)
PIPELINE_REGISTRY.register_pipeline(
    TASK,
    pipeline_class=ContextExpansionPipeline,
    pt_model=AutoModel,
    default={"model": (str(BUNDLED_MODEL), "main")},
    type="text",
)
