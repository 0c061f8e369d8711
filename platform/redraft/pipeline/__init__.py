"""The stages of a request: retrieve, draft, rerank. The library, the CLI and the service all run these."""
