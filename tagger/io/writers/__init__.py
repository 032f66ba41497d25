"""Writers of tagged text: `plain` for slash and tsv, `conllu` and `jsonl`."""
