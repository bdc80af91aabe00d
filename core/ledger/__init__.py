"""What operators have changed and withdrawn. It belongs to the collection, and applies to every version.

ledger       the newest change to each row, and every wider withdrawal
identity     which rows a change names
withdrawals  what a deleted repository, a closed channel, a retracted message or an erasure does to a row
settling     rows, once a ledger is applied to them. Builds, rewrites, nodes and the gate all use it.
marks        withdrawn texts as hashes, so that no pin, history or composed text repeats them
file         the ledger that a version holds
"""
