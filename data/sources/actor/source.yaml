format: 1
kind: pyg
credit: Tang et al. 2009; splits by Pei et al. 2020
dataset: Actor
files:
- path: pyg/Actor/raw/film_split_0.6_0.2_0.npz
  url: https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f/splits/film_split_0.6_0.2_0.npz
  sha256: 4505a41d4e90abd94d1ec22571ce528b09ad7cf20d87f764aebd4177590767f5
- path: pyg/Actor/raw/film_split_0.6_0.2_1.npz
  url: https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f/splits/film_split_0.6_0.2_1.npz
  sha256: 1871b0d24e3977c41e378fd24acc8025b63f86b77739be77a5b558d1287f207d
- path: pyg/Actor/raw/film_split_0.6_0.2_2.npz
  url: https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f/splits/film_split_0.6_0.2_2.npz
  sha256: d26680e911ef3ecc9fc2a26d90c9d35028c63aadd7a5aea774649d1496c282cb
- path: pyg/Actor/raw/film_split_0.6_0.2_3.npz
  url: https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f/splits/film_split_0.6_0.2_3.npz
  sha256: 6755ad5f6a0be8594b344af3d2261eed935b83b73c4d70136e1a7beea7f78cb0
- path: pyg/Actor/raw/film_split_0.6_0.2_4.npz
  url: https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f/splits/film_split_0.6_0.2_4.npz
  sha256: 328fdca62b25074f21f2922518e042f24b3b8a1fc378f9dfb2cae36439aed902
- path: pyg/Actor/raw/film_split_0.6_0.2_5.npz
  url: https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f/splits/film_split_0.6_0.2_5.npz
  sha256: 5b3161a8dc8de4b2e651ebd56d68e768d1377044895b325566117fe26ab81cb7
- path: pyg/Actor/raw/film_split_0.6_0.2_6.npz
  url: https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f/splits/film_split_0.6_0.2_6.npz
  sha256: e251b38abd4d7931b5e9ae5aba99dcdf87f0be283bdf6e65421274a1c9ef1df6
- path: pyg/Actor/raw/film_split_0.6_0.2_7.npz
  url: https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f/splits/film_split_0.6_0.2_7.npz
  sha256: 12164ef9f5620a2f12a387f4f2b8636859d42201101d6d32829ade62d5a98326
- path: pyg/Actor/raw/film_split_0.6_0.2_8.npz
  url: https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f/splits/film_split_0.6_0.2_8.npz
  sha256: 405cd1f7f631f678119f8bf2405809e86614d532985beb59566fcf95abd35b3f
- path: pyg/Actor/raw/film_split_0.6_0.2_9.npz
  url: https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f/splits/film_split_0.6_0.2_9.npz
  sha256: 505691c5d41bb37b20d085415dcdde2e8e68b5bc4e1feb2c0e361308002012bb
- path: pyg/Actor/raw/out1_graph_edges.txt
  url: https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f/new_data/film/out1_graph_edges.txt
  sha256: 997cdce67ea9c29257d3ffe796328391931901cf823830affa453178b60e2c3e
- path: pyg/Actor/raw/out1_node_feature_label.txt
  url: https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f/new_data/film/out1_node_feature_label.txt
  sha256: 1d5cdd094f8b91e770f6decfca85b35cf42f75d1efb51055fd6af16e11820ff8
