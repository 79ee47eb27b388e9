"""What the kinds of node in each tree-sitter grammar mean."""

from typing import NamedTuple


class Grammar(NamedTuple):
    module: str
    entry: str
    functions: frozenset[str]
    decisions: frozenset[str]
    # Operators and keywords that are a decision wherever they stand.
    deciding_tokens: frozenset[str]
    # Literals that are one operand, unless they hold code.
    strings: frozenset[str]
    # What lends its name to the functions in it.
    scopes: frozenset[str]
    # Patterns for syntax that the grammar trips over, each with what the parser is shown in its place.
    stand_ins: tuple[tuple[bytes, bytes], ...] = ()
    separator: str = "."  # between the parts of a qualified name

    @property
    def structure(self) -> frozenset[str]:
        return self.functions | self.decisions | self.deciding_tokens | self.scopes


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


COMMENTS = _words("comment line_comment block_comment html_comment hash_bang_line shebang")
INTERPOLATIONS = _words("interpolation template_substitution")
# The text between a string's interpolations, in which every space matters.
FRAGMENTS = _words("string_fragment string_content heredoc_content")
MARKUP_TEXT = _words("jsx_text text")

JAVASCRIPT = Grammar(
    "tree_sitter_javascript",
    "language",
    functions=_words("""function_declaration function_expression generator_function arrow_function
        generator_function_declaration method_definition"""),
    decisions=_words("""if_statement for_statement for_in_statement while_statement do_statement switch_case
        catch_clause ternary_expression"""),
    deciding_tokens=_words("&& || ?? &&= ||= ??="),
    strings=_words("string template_string regex"),
    scopes=_words(
        """class class_declaration abstract_class_declaration internal_module object variable_declarator"""
    ),
)
TYPESCRIPT = JAVASCRIPT._replace(module="tree_sitter_typescript", entry="language_typescript")
GRAMMARS = {
    "javascript": JAVASCRIPT,
    "typescript": TYPESCRIPT,
    "tsx": TYPESCRIPT._replace(entry="language_tsx"),
    "csharp": Grammar(
        "tree_sitter_c_sharp",
        "language",
        functions=_words("""method_declaration constructor_declaration destructor_declaration
            operator_declaration conversion_operator_declaration local_function_statement accessor_declaration
            property_declaration indexer_declaration"""),
        decisions=_words("""if_statement for_statement foreach_statement while_statement do_statement
            catch_clause conditional_expression switch_expression_arm goto_statement"""),
        deciding_tokens=_words("&& || ?? ??= case"),
        strings=_words("""string_literal verbatim_string_literal raw_string_literal character_literal
            interpolated_string_expression"""),
        scopes=_words("""class_declaration struct_declaration record_declaration interface_declaration
            property_declaration indexer_declaration event_declaration"""),
    ),
    "java": Grammar(
        "tree_sitter_java",
        "language",
        functions=_words("method_declaration constructor_declaration compact_constructor_declaration"),
        decisions=_words("ternary_expression"),
        deciding_tokens=_words("if for while catch case && ||"),
        strings=_words("string_literal"),
        scopes=_words("""class_declaration interface_declaration enum_declaration record_declaration
            annotation_type_declaration enum_constant"""),
    ),
    "go": Grammar(
        "tree_sitter_go",
        "language",
        functions=_words("function_declaration method_declaration func_literal"),
        decisions=_words(""),
        deciding_tokens=_words("if for case && ||"),
        strings=_words("interpreted_string_literal raw_string_literal"),
        scopes=_words(""),
        stand_ins=((rb"(?m)^(func \([^()\n]*\) \w+)\[.*?\](?=\()", rb"\1"),),  # a generic method
    ),
    "rust": Grammar(
        "tree_sitter_rust",
        "language",
        functions=_words("function_item"),
        decisions=_words("""if_expression for_expression while_expression loop_expression try_expression
            match_block match_pattern let_declaration"""),
        deciding_tokens=_words("&& ||"),
        strings=_words("string_literal raw_string_literal"),
        scopes=_words("impl_item trait_item mod_item"),
        separator="::",
    ),
    "kotlin": Grammar(
        "tree_sitter_kotlin",
        "language",
        functions=_words("function_declaration secondary_constructor anonymous_initializer getter setter"),
        decisions=_words(
            "if_expression for_statement while_statement do_while_statement catch_block when_entry"
        ),
        deciding_tokens=_words("&& || ?:"),
        strings=_words("string_literal multiline_string_literal character_literal"),
        scopes=_words("class_declaration object_declaration enum_entry property_declaration"),
        stand_ins=(
            # `$$"text"`, context parameters, explicit backing fields, and a call that looks like an accessor.
            (
                rb"""(?mx) (?<!\$)\$+(?=") | ^[ ]*context\(.*\)$ | ^[ ]*field(?=[ ]=[ ]|:)[ ]?[=:]
                | ^[ ]*g(?=et\([^)]) | ^[ ]*@\w+(?=[ ][gs]et\()""",
                b"",
            ),
            # A guard in a `when` becomes part of an expression, where it counts as the decision that it is.
            (rb"(?m)^( *)(?:is|in)( [\w.]+ )if(?= .*->)", rb"\1++\2||"),
            (rb"(?m)^( *(?!else|return)[\w.]+ )if(?= .*->)", rb"\1||"),
        ),
    ),
    "php": Grammar(
        "tree_sitter_php",
        "language_php",
        functions=_words("function_definition method_declaration property_hook"),
        decisions=_words("""if_statement else_if_clause for_statement foreach_statement while_statement
            do_statement case_statement catch_clause conditional_expression match_conditional_expression"""),
        deciding_tokens=_words("&& || ?? ??= and or"),
        strings=_words("string encapsed_string heredoc nowdoc variable_name"),
        scopes=_words("""class_declaration trait_declaration enum_declaration interface_declaration
            property_declaration"""),
    ),
    "ruby": Grammar(
        "tree_sitter_ruby",
        "language",
        functions=_words("method singleton_method"),
        decisions=_words("""if unless elsif while until for when in_clause rescue conditional if_modifier
            unless_modifier while_modifier until_modifier rescue_modifier"""),
        deciding_tokens=_words("&& || &&= ||= and or"),
        strings=_words("string heredoc_body regex subshell delimited_symbol bare_string bare_symbol"),
        scopes=_words("class module"),
    ),
    "scala": Grammar(
        "tree_sitter_scala",
        "language",
        functions=_words("function_definition"),
        decisions=_words("""if_expression guard for_expression while_expression do_while_expression
            catch_clause case_clause operator_identifier"""),
        deciding_tokens=_words(""),
        strings=_words("string interpolated_string character_literal"),
        scopes=_words("""class_definition object_definition trait_definition enum_definition given_definition
            package_object"""),
        # After `end -` these are taken for an operand. Spaces alone would indent the definition.
        stand_ins=((rb"\b(?:infix|inline|transparent)(?= (?:\w+ ){0,3}def )", b"final"),),
    ),
}
PARSED = frozenset({*GRAMMARS, "python", "vue", "svelte"})  # the languages of which we get a tree


def dialect_of(path: str, language: str) -> str:
    return "tsx" if path.lower().endswith(".tsx") else language
