#include "sensors/textures/textures.h"

#include <string.h>

#include "sensors/textures/levels.h"

/* Each holds a whole picture and its levels, so more would cost too much of the host's memory. */
enum { MOST_DECODERS = 8 };

typedef struct texture_entry {
    bool is_loaded;
    texture_image image;
    const char *warning; /* for whoever asks for it; or NULL */
} texture_entry;

typedef struct texture_set {
    texture_entry *entries; /* [the scene's textures] */
} texture_set;

/* One file on its way to the device. */
typedef struct decoding {
    uint32_t index;
    const scene_texture *source;
    blob file;
    texture_image image; /* on the host */
    bool is_clipped;
    background_task task;
    arena memory;
} decoding;

static texture_entry *entry_at(sensors *shared, uint32_t index) {
    if (!shared->textures) {
        arena *memory = frame_memory(shared->owner);
        texture_entry *entries = ARENA_NEW(memory, texture_entry, shared->model->textures.count);
        shared->textures = ARENA_NEW(memory, texture_set, 1);
        shared->textures->entries = entries;
    }
    return &shared->textures->entries[index];
}

static void set_warning(sensors *shared, const decoding *job, const char *what, const char *why) {
    const scene_texture *source = job->source;
    usd_error_set(source->prim, source->attribute, "the texture %s %s: %s", source->resolved, what,
                  why);
    entry_at(shared, job->index)->warning =
        string_copy(frame_memory(shared->owner), error_message());
}

/* A fault of the file becomes a warning, whereas one of the run is passed on. */
static heddle_status excuse(sensors *shared, decoding *job, heddle_status status) {
    if (status == HEDDLE_ERROR_OUT_OF_MEMORY || status == HEDDLE_ERROR_CANCELLED) {
        return status;
    }
    set_warning(shared, job, "is left out", string_copy(&job->memory, error_message()));
    entry_at(shared, job->index)->is_loaded = true;
    return HEDDLE_OK;
}

static heddle_status fetch(decoding *job) {
    const scene_texture *source = job->source;
    if (strstr(source->resolved, "<UDIM>")) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "UDIM tiles are not supported; bake them into one image, or name one tile");
    }
    return usd_asset_read(usd_stage_document(usd_prim_stage(source->prim)), &job->memory,
                          source->resolved, &job->file);
}

static heddle_status decode(void *context) {
    decoding *job = context;
    decoded_image pixels;
    TRY(image_decode(&job->memory, job->file, &pixels));
    texture_space space = job->source->space;
    bool is_srgb = space == SPACE_SRGB || (space == SPACE_AUTO && pixels.seems_srgb);
    job->image = build_levels(&job->memory, &pixels, is_srgb, &job->is_clipped);
    return HEDDLE_OK;
}

static heddle_status upload(sensors *shared, decoding *job) {
    heddle_status status = background_result(&job->task);
    if (status != HEDDLE_OK) {
        return excuse(shared, job, status);
    }
    texture_image image = job->image;
    const void *texels;
    TRY_AT(usd_prim_path(job->source->prim),
           upload_array(shared->owner, image.texels, find_level(&image, image.levels - 1).end,
                        sizeof *image.texels, &texels));
    image.texels = texels;
    *entry_at(shared, job->index) = (texture_entry){.is_loaded = true, .image = image};
    if (job->is_clipped) {
        set_warning(shared, job, "is dimmed where it exceeds 65504",
                    "scale it down, and raise the intensity to match");
    }
    return HEDDLE_OK;
}

/* Only the decoding is on other threads. Nothing is allocated here while they run. */
static heddle_status load_together(sensors *shared, decoding *jobs, size_t count) {
    for (decoding *job = jobs; job < jobs + count; job++) {
        TRY(diagnostics_progress(frame_describe(shared->owner)->report, "reading %s",
                                 job->source->resolved));
        heddle_status status = fetch(job);
        TRY(status == HEDDLE_OK ? status : excuse(shared, job, status));
    }
    for (decoding *job = jobs; job < jobs + count; job++) {
        job->task = (background_task){.work = decode, .context = job};
        if (!entry_at(shared, job->index)->is_loaded) {
            background_start(&job->task);
        }
    }
    for (decoding *job = jobs; job < jobs + count; job++) {
        background_wait(&job->task);
    }
    for (decoding *job = jobs; job < jobs + count; job++) {
        TRY(entry_at(shared, job->index)->is_loaded ? HEDDLE_OK : upload(shared, job));
    }
    return HEDDLE_OK;
}

static heddle_status load_range(sensors *shared, uint32_t next, size_t end) {
    heddle_status status = HEDDLE_OK;
    while (next < end && status == HEDDLE_OK) {
        decoding jobs[MOST_DECODERS];
        int count = 0;
        for (; next < end && count < MOST_DECODERS && count < thread_default_count(); next++) {
            if (!entry_at(shared, next)->is_loaded) {
                jobs[count++] =
                    (decoding){.index = next, .source = &shared->model->textures.items[next]};
            }
        }
        status = load_together(shared, jobs, (size_t)count);
        for (int index = 0; index < count; index++) {
            background_free(&jobs[index].task);
            arena_free(&jobs[index].memory);
        }
    }
    return status;
}

heddle_status textures_prepare(sensors *shared) {
    return load_range(shared, 0, shared->model->textures.count);
}

heddle_status textures_find(sensors *shared, uint32_t index, texture_image *image) {
    TRY(load_range(shared, index, (size_t)index + 1));
    const texture_entry *entry = entry_at(shared, index);
    *image = entry->image;
    return entry->warning
               ? diagnostics_warn(frame_describe(shared->owner)->report, "%s", entry->warning)
               : HEDDLE_OK;
}

static heddle_status read_level(const frame_desc *desc, arena *scratch, const uint64_t *texels,
                                level_place place, float **numbers) {
    size_t count = place.end - place.first;
    uint64_t *halves = ARENA_NEW(scratch, uint64_t, count);
    TRY(device_copy(desc->device, halves, texels + place.first, count * sizeof *halves,
                    COPY_TO_HOST, desc->stream));
    texel *out = ARENA_NEW(scratch, texel, (size_t)place.width * place.height);
    *numbers = (float *)out;
    for (size_t row = place.height; row-- > 0;) {
        for (size_t column = 0; column < place.width; column++, out++) {
            *out = texel_add(*out, halves[level_offset(&place, column, row)], 1);
        }
    }
    return HEDDLE_OK;
}

heddle_status textures_read(sensors *shared, uint32_t index, uint32_t most, texture_reader reader,
                            void *context) {
    texture_image image;
    TRY(textures_find(shared, index, &image));
    if (!image.texels) {
        return HEDDLE_OK;
    }
    level_place place = find_level(&image, 0);
    for (uint32_t level = 1; level < image.levels && (place.width > most || place.height > most);
         level++) {
        place = find_level(&image, level);
    }
    arena scratch = {0};
    float *numbers;
    heddle_status status =
        read_level(frame_describe(shared->owner), &scratch, image.texels, place, &numbers);
    status = status == HEDDLE_OK ? reader(context, numbers, place.width, place.height) : status;
    arena_free(&scratch);
    return status;
}
