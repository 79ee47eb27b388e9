module Shop
  class Basket
    def rate(text)
      Integer(text)
    end

    def total(texts)
      texts.sum { |text| rate(text) }
    rescue ArgumentError
      raise "no total"
    end
  end
end

Shop::Basket.new.total(["x"])
