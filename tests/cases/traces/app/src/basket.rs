struct Basket;

impl Basket {
    fn rate(&self, text: &str) -> u32 {
        text.parse().unwrap()
    }

    fn total(&self, texts: &[&str]) -> u32 {
        texts.iter().map(|text| self.rate(text)).sum()
    }
}

fn main() {
    Basket.total(&["x"]);
}
