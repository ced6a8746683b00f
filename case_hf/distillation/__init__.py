"""Fine-tune a transformer model, encoder and all, on what larger language models would put beside each seed."""
