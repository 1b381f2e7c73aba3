"""A small file in each of the field's formats."""

SAMPLES = {
    "arff": r"""% Boats
@RELATION 'the boats'
@attribute 'wind speed' REAL % in knots
@attribute remark string
@attribute sail{yes, "not yet"}
@data
3, 'it\'s calm, 5%' ,"not yet"
% a gap
?, '?',yes % doubtful
5,'a\nb',yes
""",
    "sparse": """@relation boats
@attribute n numeric
@attribute sky {'very dull', 'a, b'}
@attribute d {p, q}
@data
{0 4, 2 q}
{}
{1 'a, b',2 ?}
1,'very dull',p
""",
    "keel": """@relation boats
@attribute id integer[7,8]
@attribute size real [1.5, 1.5]
@attribute sail {yes, no}
@attribute sky {clear, dull}
@inputs size, sky
@outputs sail
@data
7, 1.5, yes, clear
8, <null>, no, dull
""",
    "rses": """% Boats
TABLE "the boats"
ATTRIBUTES 2
 "wind speed" numeric 1
 sail symbolic
OBJECTS 2
3.5   "not yet"
Missing NULL
""",
    "rseslib": r"""\beginheader
# Boats
missing_value N/K
id    skip, nominal
size  conditional, numeric
sail  decision, nominal
sky   conditional, nominal
\endheader
7 1.5, yes clear
8,N/K,no,dull
""",
    "orange": "id\tsize\tsail\tsky\nc\tcontinuous\td\tclear dull very\\ dull\nmeta\t\tclass\n"
    "7\t1.5\tyes\tclear\n8\t?\tno\tdull\n",
    "lers": """! Boats
< x a d a >
[ id size
  sail sky ]
7 1.5 yes ! so far
clear 8 * no dull
""",
    "isf": """**ATTRIBUTES
- id: (continuous)
+ size:\t(continuous)
sail: [yes, no]
+ sky: [clear, dull]
decision: sail

**PREFERENCES
size: gain

**EXAMPLES
7,\t1.5,\tyes,\tclear
8, ?, no, dull
**END
""",
}
