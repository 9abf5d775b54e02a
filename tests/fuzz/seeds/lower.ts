[Version] 2.0
# GHz S RI R 50
[Number of Ports] 3
[Number of Frequencies] 2
[Reference] 50 50
75
[Matrix Format] Lower
[Network Data]
1 1 0
2 0 3 0
4 0 5 0 6 0
2 1 1 2 1 3 1 4 1 5 1 6 1
[End]
