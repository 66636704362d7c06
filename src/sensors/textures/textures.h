/* Reading the scene's textures, and uploading each once. */
#ifndef SENSORS_TEXTURES_TEXTURES_H
#define SENSORS_TEXTURES_TEXTURES_H

#include "sensors/shared.h"
#include "sensors/textures/texture.kernel.h"

/* Reads all of the scene's, several at once. Without this, each is read when it is first found. */
MUST_CHECK heddle_status textures_prepare(sensors *shared);

/* By its index in the scene. A file that is missing or damaged gives one warning, with the prim's
 * path, and an image without texels. */
MUST_CHECK heddle_status textures_find(sensors *shared, uint32_t index, texture_image *image);

/* Takes one level of a texture on the host: linear [height, width, 4], with the top row first. */
typedef heddle_status (*texture_reader)(void *context, const float *texels, uint32_t width,
                                        uint32_t height);
/* Gives `reader` the finest level whose sides are at most `most`, unless the image has no texels.
 */
MUST_CHECK heddle_status textures_read(sensors *shared, uint32_t index, uint32_t most,
                                       texture_reader reader, void *context);

#endif
