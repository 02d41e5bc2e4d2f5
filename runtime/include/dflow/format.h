/* A format turns text into rows and rows into text. It does no I/O of its own and starts no thread.
 *
 * Input is cut into chunks at places that are only likely to be the start of a record, so that threads can decode them
 * at once. A decoder reads the whole records of its chunk and leaves the rest. If anything is left, the cut was a wrong
 * guess, and the next chunk is decoded again with that rest in front. So decoding has no effects beyond its chunk, does
 * not change the text, and survives any bytes.
 *
 * A little text can stand for a great many rows. So a decoder also stops, between records, once it has filled the
 * chunk's room, and is given the rest when those rows have been run.
 *
 * The "text" of a binary format is bytes, and each of its records counts as a line. A format whose files have an index
 * is not given text at all: it asks for the bytes that it wants, through a df_random_input. */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>
#include <dflow/context.h>
#include <dflow/settings.h>
#include <dflow/status.h>

enum { DF_MAX_RECORD_BYTES = 16 << 20, DF_MAX_JSON_DEPTH = 256 };

/* For stdlib/formats.dflow: why text in that encoding cannot be read, or null. */
df_optional_str df_encoding_problem(df_context *context, df_str encoding);

typedef struct df_unreadable {
    df_str raw;    /* Without its line end. */
    df_str reason; /* The field, the text found and what was expected, as valid UTF-8. It does not name the place. */
    uint32_t line; /* Where the record starts, as the number of line ends before it in the chunk. */
    bool fatal;    /* The records after it cannot be told apart, so it stops the job even with `rejected`. */
} df_unreadable;

/* Memory that several chunks share. */
typedef struct df_loan {
    void *memory; /* Or NULL. */
    void (*give_back)(void *memory);
} df_loan;

typedef struct df_chunk {
    /* Given. */
    df_str text;
    bool last;             /* The input ends here, so no part of a record may be left over. */
    bool keeps_unreadable; /* Otherwise decoding may stop at the first unreadable record. */
    bool is_guess;         /* It is decoded again before a fatal record is believed, so a costly one may be given up. */
    size_t room;           /* For what is found, in bytes, or 0 for any amount. The last records may overshoot it. */
    /* Only for a format that `decodes_messages`. Each is in `text`, with a line feed after it, and counts as a line. */
    const df_str *messages;
    uint32_t message_count;

    /* Found. The caller empties these before each decoding. */
    bool is_full; /* Whole records may be left. */
    size_t consumed_bytes;
    uint32_t consumed_lines;
    size_t row_count;
    df_buffer rows;       /* Values of the row type, whose strings may be views into `text`. */
    df_buffer lines;      /* For each row a uint32_t, as in df_unreadable. */
    df_buffer deletes;    /* For each row of a table a bool. */
    df_buffer unreadable; /* df_unreadable, in order. */
    df_arena arena;       /* Whatever else the rows and reasons point to. */
    df_loan loan;         /* Likewise. The caller gives it back. */
} df_chunk;

/* The room for a chunk of so much text, where chunks are meant to have `chunk_bytes`. Ordinary rows never fill it. */
DF_INLINE size_t df_room_for(size_t text_bytes, size_t chunk_bytes) { return 96 * chunk_bytes + 16 * text_bytes; }

/* A warning: something in the input is readable, but probably not as the user means it. */
typedef struct df_doubt {
    const char *text; /* It does not name the place. */
    uint32_t line;    /* The line ends before that. */
    uint64_t topic;   /* The same for the same doubt in another input. */
} df_doubt;

enum { DF_MOST_DOUBTS = 4 };

/* What stands before the first record of one input: a byte order mark, a title, a header, an opening bracket. */
typedef struct df_preamble {
    const void *layout; /* What the format learnt of this input. NULL: call again with more text. */
    size_t bytes;
    uint32_t lines;     /* After a failure, the line ends before the place at fault. */
    size_t block_bytes; /* How far apart its cuts are likely to be, if that is far. */
    /* About it and the first records. Unlike the layout, they depend on how much text there was. */
    df_doubt doubts[DF_MOST_DOUBTS];
    size_t doubt_count;
} df_preamble;

/* `codec` is a format with its settings and row type, and `layout` is as above: both are read-only and shared by
 * threads. `decoder` is one thread's working memory, used for chunks of any input of its codec. */
typedef void df_decode_function(void *decoder, const void *layout, df_chunk *chunk);

typedef struct df_random_input {
    const char *name;
    uint64_t size;
    size_t least_read_bytes; /* That are worth a call. */
    /* Appends exactly those bytes. Any threads at once. */
    bool (*read)(const void *source, df_buffer *bytes, uint64_t offset, size_t size, df_status *status);
    const void *source;
} df_random_input;

typedef struct df_input_summary {
    uint64_t row_count;
    uint32_t checksum; /* Of its index. */
} df_input_summary;

/* Reading a file by its index. Failures name the input. */
typedef struct df_indexed_reading {
    /* For the rows from `first_row` on. NULL after a failure. */
    void *(*open)(const void *codec, df_random_input input, uint64_t first_row, size_t chunk_bytes,
                  df_input_summary *summary, df_status *status);
    /* Where the chunk ends that starts at that row, which is where the one before ended. It does no reading. */
    uint64_t (*claim)(void *reader, uint64_t first_row);
    /* Once for each claim, on any threads at once. The chunk may outlast the reader. */
    bool (*read)(void *reader, uint64_t first_row, size_t row_count, df_chunk *chunk, df_status *status);
    void (*close)(void *reader);
} df_indexed_reading;

typedef struct df_format {
    const char *extension; /* Of the files that it writes. */
    bool is_binary;        /* So its input has no encoding to recognise. */
    /* NULL, with DF_BAD_USAGE, if a setting is wrong. */
    const void *(*configure)(df_arena *arena, df_settings settings, const df_type *row, df_status *status);

    /* If this is set, the next five are not. */
    const df_indexed_reading *indexed;
    /* `text` starts the input, and with `last` is all of it. The message of a failure does not name the place. */
    bool (*read_preamble)(const void *codec, df_arena *arena, df_str text, bool last, df_preamble *preamble,
                          df_status *status);
    /* The first offset above 0 in `text` where a record is likely to start, or 0 for none. The answer is the same for
     * any longer text that starts the same. */
    size_t (*find_cut)(const void *layout, df_str text);
    void *(*new_decoder)(const void *codec);
    void (*free_decoder)(void *decoder);
    /* Works from the description of the row type. The compiler generates a faster equal for each source. */
    df_decode_function *decode;

    /* Before a sink opens. False, with DF_BAD_USAGE, if these rows can only be read. May be NULL. */
    bool (*can_write)(const void *codec, df_status *status);
    /* NULL where output starts with its first row. */
    void (*write_header)(const void *codec, df_buffer *text);
    /* As `decode`, this has a generated equal for each sink. False after a failure, such as a time out of range. */
    bool (*encode)(const void *codec, df_buffer *text, const void *row, df_status *status);
    /* Appends whole rows, as `encode` left them, in the blocks that a file holds. NULL if it holds them as they are.
     * `index` starts empty for each file, and gathers what its footer needs, as bytes that a checkpoint can hold. */
    void (*write_blocks)(const void *codec, df_buffer *index, df_buffer *text, df_str rows);
    size_t block_bytes; /* How much of rows to gather for each such call, if that can be done. */
    /* Both are NULL where a file ends with its last block. The second says whether this codec can go on with a file. */
    void (*write_footer)(const void *codec, df_str index, df_buffer *text);
    bool (*fits_index)(const void *codec, df_str index);

    /* Messages, as on Kafka. Each is one value, with no preamble or line end. All are NULL if it has none. */

    /* Appends the message's rows, or a df_unreadable, under `line`. False after a failure outside, as of a registry. */
    bool (*decode_message)(void *decoder, df_str message, uint32_t line, df_chunk *chunk, df_status *status);
    /* For a table with a key: fills in the row that a tombstone deletes. NULL, or why it cannot. May be NULL. */
    const char *(*decode_tombstone)(void *decoder, df_str key, df_arena *arena, void *row);
    /* Before a sink's first message: gives the codec for a registry's `subject`. NULL after a failure. May be NULL. */
    const void *(*for_subject)(const void *codec, df_arena *arena, const char *subject, df_status *status);
    bool (*encode_message)(const void *codec, df_buffer *message, const void *row, df_status *status);
    bool decodes_messages; /* Its `decode` also takes a chunk of them, and then no layout. */
} df_format;

extern const df_format df_format_csv, df_format_json, df_format_lines, df_format_avro, df_format_protobuf,
    df_format_debezium, df_format_parquet;
