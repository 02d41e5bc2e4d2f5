/* Nodes while they are being made. */
#pragma once

#include "compiler/checker/calls.h"

struct Stream {
    Node node;
    bool is_in_graph;     /* It was made for good, and neither it nor anything upstream has a mistake. */
    const char *key_name; /* Of a keyed stream whose key is a field path: the last name. */
};

/* A format or a kind of window. */
struct Setting {
    Builtin builtin;
    const Entity *entity;
};

static inline Value stream_value(Stream *stream) { return (Value){VALUE_STREAM, .stream = stream}; }

const Type *stream_type(Checker *checker, const Stream *stream);
/* An annotation states a minimum, so the stream stays what it is, but for the order of its fields. */
Value conform_stream(Checker *checker, Stream *stream, const Type *type, Span span);
void report_windowed(Checker *checker, Span span);

/* The call's name, place and data arguments. */
Builtin builtin_of(Checker *checker, const Call *call, bool with_defaults);

/* A node whose inputs are the call's streams, and whose rows are as the first one's, without a key. */
Stream *start_node(Checker *checker, const Call *call, NodeKind kind);
void keep_key(Checker *checker, Stream *stream);
/* Adds it to the graph if it is sound. */
Value finish_node(Checker *checker, const Call *call, Stream *stream);

/* The same rows as another type, to which they must convert. */
Stream *convert_rows(Checker *checker, Stream *input, const Type *row, Span span);
/* A copy with a parameter of its own, and with its body converted to `result` unless that is NULL. */
IrLambda copy_lambda(Checker *checker, IrLambda lambda, const Type *result);

/* Stands for a source that has a mistake, so that what reads its rows can still be checked. */
Value broken_source(Checker *checker, const Type *row);
