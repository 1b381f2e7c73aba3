"""The natural order of each column of two public tables, from worst to best."""

NATURAL_ORDERS = {
    "car": [
        "vhigh high med low",
        "vhigh high med low",
        "2 3 4 5more",
        "2 4 more",
        "small med big",
        "low med high",
        "unacc acc good vgood",
    ],
    "nursery": [
        "great_pret pretentious usual",
        "very_crit critical improper less_proper proper",
        "foster incomplete completed complete",
        "more 3 2 1",
        "critical less_conv convenient",
        "inconv convenient",
        "problematic slightly_prob nonprob",
        "not_recom priority recommended",
        "not_recom spec_prior priority very_recom recommend",
    ],
}
