import json


class Basket:
    def rate(self, text):
        return json.loads(text)["rate"]

    def total(self, text):
        try:
            return 10 * self.rate(text)
        except ValueError as error:
            raise RuntimeError("no total") from error
