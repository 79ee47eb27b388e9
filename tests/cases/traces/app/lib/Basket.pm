package Basket;
use Carp;

sub rate {
    my ($count) = @_;
    return 10 / $count;
}

sub total {
    return 10 * rate(@_);
}

$SIG{__DIE__} = \&Carp::confess if $ENV{VERBOSE};
total(0);
