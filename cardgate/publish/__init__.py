"""Posts that passed in, deliveries out: each post goes to each destination whole, and once.

`run` is the whole job. `backlog` says what is owed, `payload` holds the bytes that passed, and `publisher` writes the
intent in the `ledger`, hands the payload to a destination and writes the outcome. `notify` tells someone what needs a
person.
"""
