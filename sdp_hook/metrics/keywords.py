"""Each language's reserved words."""

_SHARED = "if else for return break continue"
_C = """while do switch case default goto struct union enum typedef const static extern volatile inline
    sizeof register auto signed unsigned void char short int long float double"""
_CPP = """class namespace using template typename public private protected virtual override friend operator
    new delete try catch throw noexcept constexpr explicit mutable decltype bool static_cast dynamic_cast
    const_cast reinterpret_cast co_await co_return co_yield and or not"""
_OBJECTS = "while do switch case default try catch finally throw new class static"
_JAVASCRIPT = """function var let const async await yield import export from extends typeof instanceof in of
    delete void"""
_RESERVED = {
    "python": """while elif try except finally raise with as def class lambda import from pass del global
        nonlocal assert yield async await and or not in is""",
    # A `.h` file is as likely to hold C++.
    "c": f"{_C} {_CPP}",
    "cpp": f"{_C} {_CPP}",
    "java": f"""{_OBJECTS} public private protected final abstract interface enum extends implements
        import package throws instanceof synchronized volatile transient native assert void boolean byte
        char short int long float double var""",
    "javascript": f"{_OBJECTS} {_JAVASCRIPT}",
    "typescript": f"""{_OBJECTS} {_JAVASCRIPT} interface enum implements namespace declare abstract readonly
        public private protected as keyof satisfies""",
    "go": """func var const type struct interface map chan go defer select switch case default range package
        import goto fallthrough""",
    "rust": """fn let mut const static struct enum trait impl type mod use pub crate match loop while in as
        ref move unsafe async await dyn where extern""",
    "csharp": f"""{_OBJECTS} foreach in out ref is as using namespace public private protected internal
        readonly const sealed abstract virtual override partial async await yield interface struct enum
        delegate event lock goto typeof var void bool byte char short int long float double decimal string
        object uint ulong""",
    "kotlin": """fun val var when while do try catch finally throw class object interface in is as import
        package private protected internal public override abstract companion suspend inline lateinit""",
    "ruby": """def end class module elsif unless while until case when then do begin rescue ensure yield next
        redo retry in and or not alias undef""",
    "php": f"""{_OBJECTS} function fn elseif foreach as match use namespace public private protected final
        abstract readonly const interface trait extends implements instanceof echo yield and or xor global
        endif endforeach endwhile endfor endswitch""",
    "swift": """func let var guard switch case default while repeat do try catch throw throws defer class
        struct enum protocol extension import init in is as where public private internal fileprivate
        static final override mutating async await""",
    "scala": """def val var match case while do then try catch finally throw new class object trait extends
        with import package private protected override implicit given using lazy sealed final abstract
        yield""",
    "dart": f"""{_OBJECTS} var final const late required void async await sync yield import export part
        library show hide as is in on rethrow assert abstract sealed enum mixin extension extends implements
        with factory typedef external operator covariant""",
    "objectivec": f"""{_C} {_CPP} in interface implementation protocol property synthesize end selector
        synchronized autoreleasepool finally import""",
    "lua": "and do elseif end function goto in local not or repeat then until while",
    "zig": """fn pub const var comptime inline export extern packed struct enum union opaque error
        while switch defer errdefer try catch orelse and or unreachable test threadlocal align
        volatile asm""",
    "solidity": """function modifier constructor contract interface library abstract is struct enum event
        error emit mapping using import pragma while do try catch revert returns new delete public private
        internal external view pure payable virtual override constant immutable memory storage calldata
        indexed unchecked assembly""",
}
_RESERVED["groovy"] = f"{_RESERVED['java']} def in as trait"
_RESERVED["vue"] = _RESERVED["svelte"] = _RESERVED["typescript"]


def reserved_words(language: str) -> frozenset[str]:
    return frozenset(f"{_SHARED} {_RESERVED[language]}".split())
