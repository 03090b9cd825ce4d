#include "config/tree.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <yaml.h>

enum { LARGEST_FILE = 1024 * 1024, DEEPEST = 32, HEAVIEST = LARGEST_FILE };

struct builder {
    struct node *open[DEEPEST + 1]; /* the first holds the documents */
    const char *anchors[DEEPEST + 1];
    size_t depth;
    struct hash_map by_anchor; /* to an index into `anchored`, + 1 */
    struct {
        LIST_OF(const struct node *);
    } anchored;
};

static struct node *new_node(enum node_kind kind, const yaml_event_t *event)
{
    struct node *node = arena_alloc(sizeof *node);
    *node = (struct node){.kind = kind, .line = event->start_mark.line + 1, .weight = 1};
    return node;
}

/* These return NULL, or why the file is refused. */
static const char *attach(struct builder *builder, const struct node *node, const char *anchor)
{
    if (anchor) {
        *LIST_ADD(&builder->anchored) = node;
        *hash_map_at(&builder->by_anchor, hash_text(0, anchor)) = builder->anchored.count;
    }
    struct node *parent = builder->open[builder->depth];
    *LIST_ADD(&parent->children) = node;
    parent->weight += node->weight;
    return parent->weight > HEAVIEST ? "its aliases expand to more than a million values" : NULL;
}

static const char *add_scalar(struct builder *builder, const yaml_event_t *event)
{
    const char *text = text_copy((const char *)event->data.scalar.value);
    const char *tag = (const char *)event->data.scalar.tag;
    /* To YAML, `path: !gen/a.cu` is a tag and no value, which would leave the path out. */
    if (tag && !text_starts(tag, "tag:yaml.org,2002:"))
        return "a value that starts with ! needs quotes";
    if (strlen(text) != event->data.scalar.length)
        return "this value holds a NUL; a backslash stays as it is in single quotes";
    bool is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   !text_equal(tag, YAML_STR_TAG) &&
                   (!*text || text_among(text, "~ null Null NULL"));
    struct node *node = new_node(is_null ? NODE_EMPTY : NODE_TEXT, event);
    node->text = text;
    node->weight += strlen(text) / 4;
    return attach(builder, node, (const char *)event->data.scalar.anchor);
}

static const char *add_alias(struct builder *builder, const char *anchor)
{
    size_t position = *hash_map_at(&builder->by_anchor, hash_text(0, anchor));
    if (!position || !builder->anchored.items)
        return text_format("nothing above is called &%s; a pattern that starts with * needs quotes",
                           anchor);
    return attach(builder, builder->anchored.items[position - 1], NULL);
}

static const char *open_node(struct builder *builder, struct node *node, const yaml_char_t *anchor)
{
    if (builder->depth == DEEPEST)
        return text_format("it is nested more than %d levels deep", DEEPEST);
    builder->open[++builder->depth] = node;
    builder->anchors[builder->depth] = text_copy((const char *)anchor);
    return NULL;
}

static const char *add_event(struct builder *builder, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return add_scalar(builder, event);
    case YAML_ALIAS_EVENT:
        return add_alias(builder, (const char *)event->data.alias.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return open_node(builder, new_node(NODE_LIST, event), event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return open_node(builder, new_node(NODE_MAP, event), event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        if (!builder->depth)
            return NULL;
        builder->depth--;
        return attach(builder, builder->open[builder->depth + 1],
                      builder->anchors[builder->depth + 1]);
    default:
        return NULL;
    }
}

static const char *syntax_error(const yaml_parser_t *parser, struct bytes text, size_t *line)
{
    *line = parser->problem_mark.line + 1;
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset && i < text.size; i++)
            *line += text.data[i] == '\n';
        return text_format("%s; save the file as UTF-8", parser->problem);
    }
    const char *hint = "";
    if (text_contains(parser->context, "alias"))
        hint = "; a pattern that starts with * needs quotes";
    else if (text_contains(parser->context, "tag"))
        hint = "; a value that starts with ! needs quotes";
    else if (memmem(text.data, text.size, "\xc2\xa0", 2))
        hint = "; the file holds no-break spaces, as from a web page";
    else if (memmem(text.data, text.size, "\n\t", 2))
        hint = "; YAML is indented with spaces, not tabs";
    return text_format("%s%s", text_or(parser->problem, "it is not YAML"), hint);
}

static const char *parse(struct bytes text, struct node *documents, size_t *line)
{
    struct builder builder = {.open = {documents}};
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return "out of memory";
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.size);
    const char *reason = NULL;
    for (bool ended = false; !reason && !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            reason = syntax_error(&parser, text, line);
            break;
        }
        *line = event.start_mark.line + 1;
        ended = event.type == YAML_STREAM_END_EVENT;
        reason = add_event(&builder, &event);
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return reason;
}

const struct node *tree_read(const char *path, const char **error)
{
    struct bytes text = file_read(path, LARGEST_FILE + 1);
    if (!text.data || text.size > LARGEST_FILE) {
        *error = text_format("%s: %s", path,
                             text.data            ? "a config may hold 1 MiB at most"
                             : access(path, R_OK) ? strerror(errno)
                                                  : "it is not a regular file");
        return NULL;
    }
    struct node *documents = arena_alloc(sizeof *documents);
    const struct node *root = documents;
    size_t line = 1;
    const char *reason = parse(text, documents, &line);
    FOR_EACH (document, &documents->children) {
        if (!reason && root->kind != NODE_EMPTY && (*document)->kind != NODE_EMPTY) {
            reason = "a second document starts here; a config is one";
            line = (*document)->line;
        }
        root = root->kind == NODE_EMPTY ? *document : root;
    }
    *error = reason ? text_format("%s:%zu: %s", path, line, reason) : NULL;
    return reason ? NULL : root;
}
