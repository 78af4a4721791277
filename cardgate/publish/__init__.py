"""Posts that passed in, deliveries out: each post goes to each destination whole, and once.

`backlog` says what is owed, `parcel` packs the bytes that passed, and `courier` writes the intent in the `ledger`,
hands the parcel to an `outlet` and writes the outcome. `notify` tells someone what needs a person.
"""
