package main

type Basket struct{ rates []int }

func (b *Basket) rate(at int) int {
	return b.rates[at]
}

func (b *Basket) total() int {
	return 10 * b.rate(3)
}

func main() {
	println((&Basket{}).total())
}
