nobase_dist_doc_DATA += %D%/trace-format.md
