# Its size, homophily and so on are under data.synthetic in params.yaml.
format: 1
kind: synthetic
