format: 1
kind: karate
credit: Zachary 1977, as shipped with networkx
