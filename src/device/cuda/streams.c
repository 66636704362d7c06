/* Ordering between streams, and between a stream and the host. */
#include "device/cuda/cuda.h"

static heddle_status wait_for_stream(device *target, device_stream stream) {
    cuda_device *gpu = cuda_enter(target);
    return cuda_leave(gpu, gpu->driver->stream_wait(stream), "work on the GPU");
}

/* Records `*event`, creating it first if it is NULL. */
static cuda_result record(cuda_device *gpu, void **event, device_stream stream) {
    cuda_result result =
        *event ? DRIVER_SUCCESS : gpu->driver->event_create(event, DRIVER_EVENT_WITHOUT_TIMING);
    return result == DRIVER_SUCCESS ? gpu->driver->event_record(*event, stream) : result;
}

static heddle_status order(device *target, device_stream earlier, device_stream waiting) {
    cuda_device *gpu = cuda_enter(target);
    cuda_result result = record(gpu, &gpu->ordering_event, earlier);
    if (result == DRIVER_SUCCESS) {
        result = gpu->driver->stream_follow(waiting, gpu->ordering_event, 0);
    }
    return cuda_leave(gpu, result, "ordering streams on the GPU");
}

static bool is_capturing(device *target, device_stream stream) {
    cuda_device *gpu = cuda_enter(target);
    int capturing = 0;
    gpu->driver->stream_is_capturing(stream, &capturing);
    cuda_leave_quietly(gpu);
    return capturing != 0;
}

static heddle_status event_record(device *target, device_stream stream, device_event **event) {
    cuda_device *gpu = cuda_enter(target);
    return cuda_leave(gpu, record(gpu, (void **)event, stream), "marking a stream on the GPU");
}

static bool event_is_done(device *target, device_event *event) {
    cuda_device *gpu = cuda_enter(target);
    int mode = DRIVER_CAPTURE_MODE_RELAXED; /* so that asking does not spoil a capture */
    gpu->driver->exchange_capture_mode(&mode);
    cuda_result result = gpu->driver->event_query(event);
    gpu->driver->exchange_capture_mode(&mode);
    cuda_leave_quietly(gpu);
    return result != DRIVER_ERROR_NOT_READY;
}

static void event_destroy(device *target, device_event *event) {
    cuda_device *gpu = cuda_enter(target);
    gpu->driver->event_destroy(event);
    cuda_leave_quietly(gpu);
}

void cuda_add_stream_operations(device_backend *backend) {
    backend->wait = wait_for_stream;
    backend->order = order;
    backend->is_capturing = is_capturing;
    backend->event_record = event_record;
    backend->event_is_done = event_is_done;
    backend->event_destroy = event_destroy;
}
