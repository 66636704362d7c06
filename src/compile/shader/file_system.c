#include "compile/shader/file_system.h"

#include <string.h>

#include "compile/shader/slang_abi.h"

/* The first words of the identifiers of Slang's interfaces, which tell them apart. */
enum { ID_UNKNOWN = 0, ID_FILE_SYSTEM = 0x003A09FC, ID_FILE_SYSTEM_EXT = 0x5FB632D2 };

typedef void (*any_method)(void);

typedef struct blob_object {
    const any_method *methods;
    blob contents;
} blob_object;

typedef struct file_system {
    const any_method *methods;
    shader_files *files;
} file_system;

static uint32_t count_references(void *self) {
    (void)self;
    return 1;
}

static slang_result query_blob(blob_object *self, const uint32_t *interface, void **result) {
    const uint32_t blob_id = 0x8BA5FB08U;
    *result = *interface == ID_UNKNOWN || *interface == blob_id ? self : NULL;
    return *result ? 0 : RESULT_NO_INTERFACE;
}

static const void *blob_data(blob_object *self) {
    return self->contents.data;
}

static size_t blob_size(blob_object *self) {
    return self->contents.size;
}

void *slang_blob_create(shader_files *files, blob contents) {
    static const any_method methods[] = {(any_method)query_blob, (any_method)count_references,
                                         (any_method)count_references, (any_method)blob_data,
                                         (any_method)blob_size};
    return arena_copy(files->memory, &(blob_object){methods, contents}, sizeof(blob_object));
}

typedef enum question { ASK_CONTENTS, ASK_IDENTITY, ASK_NAME } question;

static void *answer(shader_files *files, question asked, const char *includer, const char *path) {
    const shader_file *file =
        includer ? shader_files_find(files, includer, path) : shader_files_named(files, path);
    if (!file || asked == ASK_CONTENTS) {
        return file ? slang_blob_create(files, shader_file_text(file)) : NULL;
    }
    const char *string = asked == ASK_IDENTITY ? file->identity : file->name;
    return slang_blob_create(files, (blob){string, strlen(string)});
}

/* A jump out of here would pass over the compiler's own frames. */
static slang_result answer_guarded(file_system *self, question asked, const char *includer,
                                   const char *path, void **result) {
    jmp_buf guard;
    jmp_buf *outer = memory_guard_exchange(&guard);
    *result = NULL;
    if (setjmp(guard) == 0) {
        *result = answer(self->files, asked, includer, path);
    } else {
        self->files->interruption = HEDDLE_ERROR_OUT_OF_MEMORY;
        self->files->interruption_message = "out of memory";
    }
    memory_guard_exchange(outer);
    return *result ? 0 : RESULT_NOT_FOUND;
}

static void *cast(file_system *self, const uint32_t *interface) {
    bool is_one = *interface == ID_UNKNOWN || *interface == ID_FILE_SYSTEM ||
                  *interface == ID_FILE_SYSTEM_EXT;
    return is_one ? self : NULL;
}

static slang_result query(file_system *self, const uint32_t *interface, void **result) {
    *result = cast(self, interface);
    return *result ? 0 : RESULT_NO_INTERFACE;
}

static slang_result load(file_system *self, const char *path, void **contents) {
    return answer_guarded(self, ASK_CONTENTS, NULL, path, contents);
}

static slang_result identify(file_system *self, const char *path, void **identity) {
    return answer_guarded(self, ASK_IDENTITY, NULL, path, identity);
}

/* Slang is given no real folder, so this one call is the whole search. */
static slang_result combine(file_system *self, unsigned includer_type, const char *includer,
                            const char *path, void **combined) {
    (void)includer_type;
    return answer_guarded(self, ASK_NAME, includer, path, combined);
}

static slang_result tell_type(file_system *self, const char *path, unsigned *type) {
    void *name;
    *type = PATH_IS_FILE;
    return answer_guarded(self, ASK_NAME, NULL, path, &name);
}

static slang_result respell(file_system *self, int kind, const char *path, void **spelling) {
    (void)kind;
    return answer_guarded(self, ASK_NAME, NULL, path, spelling);
}

static void clear_cache(file_system *self) {
    (void)self;
}

static slang_result list_folder(file_system *self, const char *path, any_method visit, void *user) {
    (void)self, (void)path, (void)visit, (void)user;
    return RESULT_NOT_IMPLEMENTED;
}

/* None: its paths are not those of the operating system. */
static uint8_t tell_path_kind(file_system *self) {
    (void)self;
    return 0;
}

void *slang_file_system_create(shader_files *files) {
    static const any_method methods[] = {(any_method)query,
                                         (any_method)count_references,
                                         (any_method)count_references,
                                         (any_method)cast,
                                         (any_method)load,
                                         (any_method)identify,
                                         (any_method)combine,
                                         (any_method)tell_type,
                                         (any_method)respell,
                                         (any_method)clear_cache,
                                         (any_method)list_folder,
                                         (any_method)tell_path_kind};
    return arena_copy(files->memory, &(file_system){methods, files}, sizeof(file_system));
}
