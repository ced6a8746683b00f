"""The model's replaceable parts: query encoders, attention scorers and term vectors."""
