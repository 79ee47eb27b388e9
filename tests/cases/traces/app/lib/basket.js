class Basket {
  rate(item) {
    return item.price.rate;
  }

  total(items) {
    try {
      return items.map((item) => this.rate(item));
    } catch (cause) {
      throw new Error("no total", { cause });
    }
  }
}

new Basket().total([{}]);
