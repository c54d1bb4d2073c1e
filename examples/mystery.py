def arrange(cards):
    for drawn in range(1, len(cards)):
        card = cards[drawn]
        slot = drawn
        while slot > 0 and cards[slot - 1] > card:
            cards[slot] = cards[slot - 1]
            slot -= 1
        cards[slot] = card
    return cards
