from basket import Basket


def checkout():
    return Basket().total("{")


checkout()
