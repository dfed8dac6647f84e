"""Named, versioned feature sets for documents, sentences, phrases and pairs."""
