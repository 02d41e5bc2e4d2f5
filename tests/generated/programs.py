"""Well-typed functions, drawn at random from every operator, statement, conversion and library function."""

import re

from values import (
    BOOL,
    BYTES,
    DURATION,
    FLOAT,
    INT,
    JSON,
    STRING,
    TIMESTAMP,
    VARIABLES,
    Type,
    any_type,
    decimal,
    decimal_type,
    list_of,
    literal,
    map_of,
    optional,
    ordered_type,
    record_type,
    scalar_type,
)

# In a form, <X> is an expression of the type X. T is the type that is wanted, and E and K are its item and its key. The
# other capitals are drawn once for each use: A is any type, O an ordered one, H a key, S a scalar and D a decimal. A
# lambda is <X => Y>, and <#name> is one of CHOICES.
FORMS = {
    "bool": [
        "!<bool>",
        "<bool> && <bool>",
        "<bool> || <bool>",
        "<A> == <A>",
        "<A> != <A>",
        "<O> <#order> <O>",
        "<int> <#order> <float>",
        "<D> <#order> <decimal3>",
        "<D> == <int>",
        "<A?> == null",
        "<A> in <[A]>",
        "<H> in <[H:A]>",
        "contains(<string>, <string>)",
        "startsWith(<string>, <string>)",
        "endsWith(<string>, <string>)",
        "matches(<string>, <#pattern>)",
        "(<bool> as string) as bool",
    ],
    "int": [
        "-<int>",
        "<int> + <int>",
        "<int> - <int>",
        "<int> * <int>",
        "<int> % <int>",
        "div(<int>, <int>)",
        "abs(<int>)",
        "<#rounding>(<int>)",
        "round(<int>, digits: <#digits>)",
        "<float> as int",
        "<D> as int",
        "<#number> as int",
        "len(<string>)",
        "len(<[A]>)",
        "len(<[H:A]>)",
        "toMillis(<timestamp>)",
        "toSeconds(<timestamp>)",
        "<#calendar>(<timestamp>, zone: <#zone>)",
    ],
    "float": [
        "-<float>",
        "<float> <#arithmetic> <float>",
        "<float> <#arithmetic> <int>",
        "<D> * <float>",
        "<int> / <int>",
        "<duration> / <duration>",
        "abs(<float>)",
        "<#rounding>(<float>)",
        "round(<float>, digits: <#digits>)",
        "sqrt(abs(<float>))",
        "pow(<float>, <float>)",
        "log(abs(<float>))",
        "<int> as float",
        "<D> as float",
        "(<float> as string) as float",
    ],
    "decimal": [
        "-<T>",
        "<T> + <T>",
        "<T> - <int>",
        "<T> * <int>",
        "(<D> <#arithmetic> <decimal3>) as $T",
        "abs(<T>)",
        "<#rounding>(<T>)",
        "round(<T>, digits: <#digits>)",
        "<int> as $T",
        "<float> as $T",
        "<D> as $T",
        "(<D> as string) as $T",
    ],
    "string": [
        "<string> + <string>",
        '"(${<name>}, ${<name>})"',
        "<S> as string",
        "lower(<string>)",
        "upper(<string>)",
        "trim(<string>)",
        "join(<[string]>, <string>)",
        "replace(<string>, <#separator>, <string>)",
        "substring(<string>, <#small>, <#small>)",
        "sha256(<string>)",
        "toJson(<A>)",
        "formatTime(<timestamp>, <#time>, zone: <#zone>)",
    ],
    "bytes": ["<string> as bytes"],
    "timestamp": [
        "<timestamp> + <duration>",
        "<duration> + <timestamp>",
        "<timestamp> - <duration>",
        "fromMillis(<int>)",
        "fromSeconds(<int>)",
        'parseTime(formatTime(<timestamp>, "%F %T"), "%F %T", zone: <#zone>)',
        "(<timestamp> as string) as timestamp",
    ],
    "duration": [
        "-<duration>",
        "<duration> + <duration>",
        "<duration> - <duration>",
        "<duration> * <int>",
        "<int> * <duration>",
        "<timestamp> - <timestamp>",
    ],
    "json": ["parseJson(toJson(<A>))", '<json>["a"] ?? <json>', "<json?>[<#small>] ?? <json>"],
    "optional": [
        "try <E>",
        "if <bool> then <E> else null",
        "<T> ?? <T>",
        "get(<[E]>, <int>)",
        "<[H:E]>[<H>]",
        "<{E}?>?.inner",
        "try parseJson(toJson(<E>)) as $E",
    ],
    "list": [
        "[<E>, <E>]",
        "map(<[A]>, <A => E>)",
        "filter(<T>, <E => bool>)",
        "flatMap(<[A]>, <A => T>)",
        "sortBy(<T>, <E => O>)",
        "reverse(<T>)",
        "take(<T>, <#small>)",
        "values(<[H:E]>)",
        "keys(<[H:A]>) |> map(<H => E>)",
    ],
    "map": ["[<K>: <E>]", "[<K>: <E>, <K>: <E>]"],
    "record": [],
}
FORMS_OF_TYPES = {
    list_of(INT): ["range(<#small>, <#small>)"],
    list_of(STRING): ["split(<string>, <#separator>)"],
    optional(STRING): ["extract(<string>, <#pattern>, 1)", "<int?> as string?"],
    optional(INT): ["<float?> as int?", "try <string> as int", "try <json> as int"],
    optional(list_of(STRING)): ["captures(<string>, <#pattern>)"],
}
FORMS_OF_ANY = [
    "if <bool> then <T> else <T>",
    "if <bool> then <T> else if <bool> then <T> else <T>",
    "<T?> ?? <T>",
    "<{T}>.inner",
    "<[T]>[<#index>]",
]
FORMS_OF_NUMBERS = ["least(<T>, <T>)", "greatest(<T>, <T>)"]

CHOICES = {
    "order": ["<", "<=", ">", ">="],
    "arithmetic": ["+", "-", "*", "/", "%"],
    "rounding": ["floor", "ceil", "round"],
    "calendar": ["year", "month", "day", "hour", "minute"],
    "digits": ["-1", "0", "1", "3"],
    "small": ["0", "1", "2", "5"],
    "index": ["0"] * 12 + ["1", "-1"],
    "number": ['"12"', '"-7"', '"12"', '"x"'],
    "separator": ['","', '"a"', '"ß"'],
    "pattern": ['"(a+)"', r'r"(\d+)(x)?"', '"^(.)"'],
    "zone": ['"UTC"', '"Europe/Oslo"', '"-03:30"'],
    "time": ['"%F"', '"%d %b %Y %H:%M %z"'],
}
SCALARS = {str(each): each for each in (BOOL, INT, FLOAT, STRING, BYTES, TIMESTAMP, DURATION, JSON)}


class Variable:
    def __init__(self, name, of, is_mutable=False):
        self.name, self.type, self.is_mutable = name, of, is_mutable


class Function:
    def __init__(self, name, parameters, result, text):
        self.name, self.parameters, self.result, self.text = name, parameters, result, text


def parts(text, of):
    """A place, and the places in it that are reached by fields and indexes."""
    yield text, of
    for name, field in of.fields:
        yield from parts(f"{text}.{name}", field)
    if of.kind == "list":
        yield from parts(f"{text}[0]", of.item)


class Writer:
    """Draws functions, each of which may call those before it."""

    def __init__(self, draw):
        self.draw = draw
        self.functions = []
        self.named_types = {}
        self.scope = []
        self.name_count = 0

    def declarations(self):
        for of, name in self.named_types.items():
            yield f"type {name} = {of}"
            yield f"fn as{name}(value: {name}) -> {name} = value"
        yield from (function.text for function in self.functions)

    def type_name(self, of):
        return self.named_types.setdefault(of, f"T{len(self.named_types)}")

    def typed(self, of, text):
        return f"as{self.type_name(of)}({text})"

    def new_name(self):
        self.name_count += 1
        unused = [name for name in VARIABLES if all(name != variable.name for variable in self.scope)]
        return self.draw.choice(unused or [f"v{self.name_count}"])

    def some_type(self):
        """Often one that is at hand, so that values flow into each other."""
        at_hand = [of for variable in self.scope for _, of in parts("", variable.type)]
        return self.draw.choice(at_hand) if at_hand and self.draw.random() < 0.6 else any_type(self.draw)

    def leaf(self, of):
        found = [text for variable in self.scope for text, part in parts(variable.name, variable.type) if part == of]
        if found and self.draw.random() < 0.85:
            return self.draw.choice(found)
        text = literal(self.draw, of)
        is_loose = of == FLOAT or of not in SCALARS.values()  # Beside a decimal, 0.5 would be one.
        return self.typed(of, text) if is_loose else text

    def expression(self, of, depth):
        """Faults are often caught, or few functions would reach their end."""
        if depth <= 0 or self.draw.random() < 0.15:
            return self.leaf(of)
        text = self.operation(of, depth)
        return f"((try {text}) ?? {self.leaf(of)})" if self.draw.random() < 0.25 * depth else text

    def operation(self, of, depth):
        special = self.draw.choice([self.call, self.record, self.record, self.unwrapping] + [None] * 14)
        text = special and special(of, depth - 1)
        if text:
            return text
        forms = FORMS[of.kind] * 2 + FORMS_OF_TYPES.get(of, []) * 6 + FORMS_OF_ANY
        if of.kind in ("int", "float", "decimal"):
            forms += FORMS_OF_NUMBERS
        return f"({self.fill(self.draw.choice(forms), of, depth - 1)})"

    def call(self, of, depth):
        callees = [(each, name) for each in self.functions[-4:] for name, field in each.result.fields if field == of]
        if not callees:
            return None
        callee, name = self.draw.choice(callees)
        return f"{callee.name}({', '.join(self.expression(each.type, depth) for each in callee.parameters)}).{name}"

    def record(self, of, depth):
        if of.kind != "record":
            return None
        fields = [f"{name}: {self.expression(field, depth)}" for name, field in of.fields]
        if fields and self.draw.random() < 0.3:
            fields = ["..." + self.expression(of, depth), self.draw.choice(fields)]
        return "({ " + ", ".join(fields) + " })"

    def unwrapping(self, of, depth):
        return None if of.kind == "optional" else f"({self.expression(optional(of), depth)}!)"

    def fill(self, form, of, depth):
        draw = self.draw
        types = {"T": of, "E": of.item, "K": of.key, "A": self.some_type(), "O": ordered_type(draw), **SCALARS}
        types.update(H=ordered_type(draw, is_key=True), S=scalar_type(draw), D=decimal_type(draw), decimal3=decimal(3))

        def read(text):
            if text.endswith("?"):
                return optional(read(text[:-1]))
            if text.startswith("{"):
                return Type("record", fields=(("inner", read(text[1:-1])),))
            if ":" in text:
                return map_of(*map(read, text[1:-1].split(":")))
            return list_of(read(text[1:-1])) if text.startswith("[") else types[text]

        def hole(match):
            text = match[1]
            if text is None:
                return self.type_name(types[match[2]])
            if text.startswith("#"):
                return draw.choice(CHOICES[text[1:]])
            if text == "name":
                return draw.choice([each.name for each in self.scope if each.type.kind != "optional"] or ["1"])
            if " => " in text:
                return self.function_value(*map(read, text.split(" => ")), depth)
            return self.expression(read(text), depth)

        return re.sub(r"<([^<> ]+(?: => \w+)?)>|\$([TE])", hole, form)

    def function_value(self, parameter, result, depth):
        self.scope.append(Variable(self.new_name(), parameter))
        body = self.expression(result, depth)
        return f"{self.scope.pop().name} => {body}"

    def declaration(self):
        of = self.some_type()
        value, variable = self.expression(of, 2), Variable(self.new_name(), of, self.draw.random() < 0.7)
        self.scope.append(variable)
        return [f"{'var' if variable.is_mutable else 'let'} {variable.name} = {value}"]

    def change(self):
        places = [
            part for variable in self.scope if variable.is_mutable for part in parts(variable.name, variable.type)
        ]
        if not places:
            return self.declaration()
        place, of = self.draw.choice(places)
        forms = ["@ = <T>"] + {
            "list": ["push(@, <E>)"] * 3,
            "map": ["@[<K>] = <E>"] * 3 + ["remove(@, <K>)", "remove(@, keys(@)[0])"],
        }.get(of.kind, ["@ += <T>", "@ -= <T>"] if of.kind in ("int", "float", "decimal", "duration") else [])
        return [self.fill(self.draw.choice(forms).replace("@", place), of, 2)]

    def nested(self, head, depth, variables=()):
        outer = list(self.scope)
        self.scope += variables
        lines = [head + " {"] + ["  " + line for line in self.statements(2, depth - 1)] + ["}"]
        self.scope = outer
        return lines

    def branch(self, depth):
        lines = self.nested(f"if {self.expression(BOOL, 2)}", depth)
        if self.draw.random() < 0.3:
            lines = lines[:-1] + self.nested(f"}} else if {self.expression(BOOL, 1)}", depth)
        return lines if self.draw.random() < 0.5 else lines[:-1] + self.nested("} else", depth)

    def narrowing(self, depth):
        maybe, present = self.new_name(), self.some_type()
        if present.kind == "optional":
            present = present.item
        declaration = f"let {maybe} = {self.expression(optional(present), 2)}"
        lines = self.nested(f"if {maybe} != null", depth, [Variable(maybe, present)])
        return ["if true {"] + ["  " + line for line in [declaration] + lines] + ["}"]

    def loop(self, depth):
        item = self.some_type()
        items, variable = self.expression(list_of(item), 1), Variable(self.new_name(), item)
        return self.nested(f"for {variable.name} in {items}", depth, [variable])

    def statements(self, count, depth):
        kinds = [self.declaration] * 2 + [self.change] * 4
        if depth:
            kinds += [lambda: self.branch(depth), lambda: self.loop(depth), lambda: self.narrowing(depth)]
        return [line for _ in range(count) for line in self.draw.choice(kinds)()]

    def add_function(self):
        """It returns each of its variables, which shows up any that changed along with another."""
        self.scope = []
        for _ in range(3):
            self.scope.append(Variable(self.new_name(), self.some_type()))
        parameters, lines = list(self.scope), []
        if self.draw.random() < 0.5:
            lines = self.declaration() + self.declaration() + self.statements(5, 2)
            result = Type("record", fields=tuple((f"v{i}", each.type) for i, each in enumerate(self.scope)))
            value = "{ " + ", ".join(f"v{i}: {each.name}" for i, each in enumerate(self.scope)) + " }"
            lines += [f"if {self.expression(BOOL, 1)} {{ return {value} }}"] + self.change()
        else:
            result = record_type(self.draw, lambda: self.draw.choice([scalar_type(self.draw), self.some_type()]))
            value = "{ " + ", ".join(f"{name}: {self.expression(field, 3)}" for name, field in result.fields) + " }"

        name = f"f{len(self.functions)}"
        head = f"fn {name}({', '.join(f'{each.name}: {each.type}' for each in parameters)}) -> {result} {{"
        text = "\n".join([head] + ["  " + line for line in lines + [f"return {value}"]] + ["}"])
        self.functions.append(Function(name, parameters, result, text))
