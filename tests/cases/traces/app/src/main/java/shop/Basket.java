package shop;

import java.util.List;

public class Basket {
    int rate(String text) {
        return Integer.parseInt(text);
    }

    int total(List<String> texts) {
        try {
            return texts.stream().mapToInt(text -> rate(text)).sum();
        } catch (NumberFormatException error) {
            throw new IllegalStateException("no total", error);
        }
    }

    public static void main(String[] arguments) {
        new Basket().total(List.of("x"));
    }
}
