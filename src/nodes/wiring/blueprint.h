/* A blueprint is what a stage says about its nodes. Drawing one changes nothing in the frame, so an
 * edit can be checked, and compared with the blueprint in force, before anything is rebuilt. */
#ifndef NODES_WIRING_BLUEPRINT_H
#define NODES_WIRING_BLUEPRINT_H

#include "nodes/node.h"
#include "nodes/wiring/watch.h"

#define IMAGE_ATTRIBUTE "omni:rtx:aov"
#define NAME_ATTRIBUTE "sourceName"

typedef enum wire_kind {
    WIRE_RENDERED,
    WIRE_STATE, /* a tensor of the engine's, such as rigid.positions */
    WIRE_OUTPUT,
    WIRE_EARLIER
} wire_kind;

/* One tensor, whatever reads it; or a composite, which only groups such wires. */
typedef struct wire {
    wire_kind kind;
    const scene_product *product;
    const char *source_name;  /* of all but an output */
    const usd_prim *variable; /* the first that asked for it, for messages */
    layout form;              /* of a rendered image, or what is foreseen of an output */
    struct vertex *writer;    /* of an output */
    struct wire *live;        /* of an earlier frame, with the next */
    int64_t frames_ago;
    const char *const *labels;    /* of a sensor's output, or NULL */
    const output_form *composite; /* NULL unless it is one, which is not among the `wires` */
    struct wire **fields;         /* [composite's fields] */
    const output_field *field;    /* NULL unless it is one of those */

    tensor_desc desc; /* without a form */
    const char *key;  /* the same in every blueprint that can use the same tensor */
    tensor *data;
    const struct wire *former; /* that had `data`; NULL if that is new */
    tensor_desc former_desc;   /* to put back after a failure */
    bool was_lent;             /* likewise */
    bool is_foreseen, is_guessed;
} wire;

/* The parts of a wire are those that have tensors: its fields, or else itself. */
static inline size_t wire_part_count(const wire *self) {
    return self->composite ? self->composite->field_count : 1;
}

static inline wire *wire_part(wire *self, size_t index) {
    return self->composite ? self->fields[index] : self;
}

/* A RenderVar, as one product sees it. */
typedef struct outlet {
    const usd_prim *prim;
    const scene_product *product;
    const char *source_name;
    bool is_listed, is_connected;
    wire *shown; /* NULL if it takes a node, and nodes are off */
    /* Where a node publishes over something of the engine's: the RenderVar that does so, and what
     * it replaces, if the nodes that lead to it read that. */
    struct outlet *replacer;
    wire *original;
    bool is_read_replaced;
} outlet;

typedef struct edge {
    const char *attribute;
    outlet *through; /* NULL if it joins two nodes directly, and so into one graph */
    wire *source;
} edge;

/* A Shader, as one product runs it. */
typedef struct vertex {
    const usd_prim *prim;
    const scene_product *product;
    const char *key;
    node *runner;
    struct vertex *former; /* in the former blueprint, or NULL */
    uint64_t prim_digest, wiring_digest;
    edge *inputs;  /* [definition's inputs] */
    wire *outputs; /* [definition's outputs] */
    size_t input_count, output_count;
    uint64_t search;          /* the last that came here */
    bool is_broken;           /* while errors are gathered: it has one, or reads a node that has */
    string_list loose_inputs; /* then, if its definition cannot be read: connected attributes */
    bool is_open, is_ordered, has_changed, is_started, is_replanned;
} vertex;

/* Every node of a set is one of these. */
typedef struct watched_node {
    node runner;
    file_watch code, assets;
    uint64_t asset_versions; /* the sum of those of the inputs that `assets` follows */
    bool is_behind;          /* its files have changed since it read them */
    bool is_unreported;      /* and no reload has come to an end since */
    bool is_chosen;          /* the next assembly is to replace it */
} watched_node;

static inline watched_node *watched(node *runner) {
    return (watched_node *)runner;
}

/* An entry of the frame, before its wires have tensors. */
typedef struct listing {
    tensor_entry entry;
    wire *shown, *fed;
} listing;

/* What the attempts of one assembly learn of outputs that are read, as earlier frames, before their
 * nodes have run. */
typedef struct form_search {
    arena memory;
    string_map known; /* of layout, by a wire's key */
    size_t guess;     /* which to try for the others */
    size_t open_guesses;
    bool has_more_guesses, has_learnt;
} form_search;

typedef ARRAY(vertex *) vertex_list;
typedef ARRAY(wire *) wire_list;

typedef struct blueprint {
    arena memory;
    node_set *set;
    const usd_stage *stage;
    const struct blueprint *former; /* NULL for the first, and once this is in force */
    vertex_list vertices;           /* once ordered, each after those that it reads */
    wire_list wires, composites;
    ARRAY(outlet *) outlets;
    ARRAY(listing) listings;
    wired_product *products;
    tensor_list sequence; /* what each pass writes, in running order */
    string_list state_keys;
    form_search *search_for_forms;
    bool has_aimed_cameras;
    string_map vertices_by_key, outlets_by_key, wires_by_source, wires_by_key;
    string_map listers; /* of product_list, by a RenderVar's path */
    string_map products_by_path;
    uint64_t searches;
    ARRAY(const usd_prim *) set_aside; /* the Shaders of broken vertices */
} blueprint;

static inline diagnostics *blueprint_report(const blueprint *plan) {
    return frame_describe(plan->set->desc.owner)->report;
}

static inline const string_list *connections_of(const usd_prim *prim, const char *attribute) {
    return usd_property_targets(usd_prim_property(prim, attribute));
}

static inline bool vertex_is_fresh(const vertex *self) {
    return !self->former || self->former->runner != self->runner;
}

/* ---- products.c ---- */

void index_products(blueprint *plan);
/* Tells one product's use of a name from another's. */
const char *product_key(blueprint *plan, const scene_product *product, const char *name);
bool product_lists(const blueprint *plan, const scene_product *product, const usd_prim *variable);
/* The nearest above the prim, or NULL. */
const scene_product *enclosing_product(const blueprint *plan, const usd_prim *prim);
/* For which product a connection from `reader`, which runs for `product`, reaches `target`. */
MUST_CHECK heddle_status choose_product(blueprint *plan, const usd_prim *reader,
                                        const char *attribute, const usd_prim *target,
                                        const scene_product **product);

/* ---- composites.c ---- */

/* The wire that has this key, which is `wanted` if there was none. */
wire *share_wire(blueprint *plan, const char *key, wire wanted);
/* `wanted` has the product, the source's name and the variable; for the second, `live` too. */
wire *wire_of_sensor(blueprint *plan, wire wanted, const output_form *described);
wire *wire_of_earlier(blueprint *plan, wire wanted);
/* Once their fields have keys. */
void key_composites(blueprint *plan);

/* ---- variables.c ---- */

MUST_CHECK heddle_status find_outlet(blueprint *plan, const scene_product *product,
                                     const usd_prim *variable, outlet **found);
/* Fills in the `original` of an outlet that has a replacer. */
MUST_CHECK heddle_status find_original(blueprint *plan, outlet *replaced);

/* ---- connections.c ---- */

/* Finds every node that leads to a listed RenderVar, and its edges. */
MUST_CHECK heddle_status follow_connections(blueprint *plan);
/* What a connected attribute reads. The edges of a node that is new are left for later. */
MUST_CHECK heddle_status follow(blueprint *plan, const scene_product *product,
                                const usd_prim *reader, const char *attribute, edge *found);

/* ---- order.c ---- */

MUST_CHECK heddle_status order_vertices(blueprint *plan);
/* Lists the tensors that a step of each product computes. */
void list_wanted(blueprint *plan);

/* ---- publishing.c ---- */

/* A copy that outlasts the blueprint, as users and sensors keep the names that they are given. */
const char *keep_name(node_set *set, const char *name);
/* Names the tensors, and lists the RenderVars that users can look up. */
MUST_CHECK heddle_status publish_wires(blueprint *plan);

/* ---- unused.c ---- */

MUST_CHECK heddle_status warn_of_unused_prims(blueprint *plan);

/* ---- renewal.c: which nodes of the former blueprint go on ---- */

/* Gives a new vertex the former's node if its prim is unchanged, and else one that has only read
 * its definition. */
MUST_CHECK heddle_status choose_runner(blueprint *plan, vertex *added);
/* Gives fresh nodes to every graph that has changed, and to the nodes that are being reloaded. */
MUST_CHECK heddle_status renew_vertices(blueprint *plan);

void destroy_runner(node *runner);

/* ---- reload.c ---- */

/* Notes the node's kernel, its includes and its script as they are now. */
void watch_code(watched_node *self);

/* ---- startup.c ---- */

/* Gives each wire its tensor, and starts the fresh nodes. */
MUST_CHECK heddle_status start_blueprint(blueprint *plan);

/* ---- salvage.c: all of it acts only while errors are gathered ---- */

/* As diagnostics_excuse, for a connection that cannot be followed, and a definition that cannot be
 * read. */
MUST_CHECK heddle_status excuse_link(blueprint *plan, heddle_status status);
MUST_CHECK heddle_status excuse_vertex(blueprint *plan, vertex *unread, heddle_status status);
/* Names what to leave out if the work that follows fails: a vertex's key, or a RenderVar's path. */
void suspect(blueprint *plan, const char *key);
/* Once the connections are followed, takes out what is broken. */
MUST_CHECK heddle_status salvage(blueprint *plan);
/* Assembles the first blueprint again and again, each time without what failed. */
MUST_CHECK heddle_status assemble_what_works(node_set *set);

/* ---- assembly.c ---- */

/* Puts the stage's wiring in force, or fails and changes nothing. */
MUST_CHECK heddle_status assemble(node_set *set, const usd_stage *stage);
/* Leaves its nodes and tensors alone. Accepts NULL. */
void blueprint_free(blueprint *plan);

#endif
