<?php
namespace Shop;

class Basket
{
    public function rate($count)
    {
        return intdiv(10, $count);
    }

    public function total($count)
    {
        try {
            return 10 * $this->rate($count);
        } catch (\Error $error) {
            throw new \RuntimeException("no total", 0, $error);
        }
    }
}

(new Basket())->total(0);
