/* The attributes of each model of lens, for loading and for bindings. */
#include <stddef.h>

#include "scene/loader.h"

#define ALL 0xffU
#define PERSPECTIVE (1U << (uint32_t)MODEL_PERSPECTIVE)
#define ORTHOGRAPHIC (1U << (uint32_t)MODEL_ORTHOGRAPHIC)
#define EQUIDISTANT (1U << (uint32_t)MODEL_EQUIDISTANT)
#define PINHOLE (1U << (uint32_t)MODEL_OPENCV_PINHOLE)
#define FISHEYE (1U << (uint32_t)MODEL_OPENCV_FISHEYE)
#define FTHETA (1U << (uint32_t)MODEL_FTHETA)
#define OLDER (1U << (uint32_t)MODEL_OLDER_FTHETA)
#define UNCALIBRATED (PERSPECTIVE | ORTHOGRAPHIC | EQUIDISTANT)

#define AT(member) offsetof(lens_settings, member)
#define OF_PINHOLE "omni:lensdistortion:opencvPinhole:"
#define OF_FISHEYE "omni:lensdistortion:opencvFisheye:"
#define OF_FTHETA "omni:lensdistortion:ftheta:"

const lens_attribute lens_attributes[] = {
    {"focalLength", PERSPECTIVE | EQUIDISTANT, AT(focal), 1, RANGE_POSITIVE, {50}},
    {"horizontalAperture", UNCALIBRATED, AT(aperture[0]), 1, RANGE_POSITIVE, {20.955}},
    {"verticalAperture", UNCALIBRATED, AT(aperture[1]), 1, RANGE_POSITIVE, {15.2908}},
    {"horizontalApertureOffset", UNCALIBRATED, AT(offset[0]), 1, RANGE_ANY, {0}},
    {"verticalApertureOffset", UNCALIBRATED, AT(offset[1]), 1, RANGE_ANY, {0}},
    {"heddle:distortion", EQUIDISTANT, AT(terms), 4, RANGE_ANY, {0}},
    {"heddle:maxFov", EQUIDISTANT | FISHEYE, AT(field), 1, RANGE_POSITIVE, {360}},

    {OF_PINHOLE "imageSize", PINHOLE, AT(aperture), 2, RANGE_POSITIVE, {2048, 1024}},
    {OF_PINHOLE "fx", PINHOLE, AT(focal[0]), 1, RANGE_POSITIVE, {900}},
    {OF_PINHOLE "fy", PINHOLE, AT(focal[1]), 1, RANGE_POSITIVE, {800}},
    {OF_PINHOLE "cx", PINHOLE, AT(offset[0]), 1, RANGE_ANY, {1024}},
    {OF_PINHOLE "cy", PINHOLE, AT(offset[1]), 1, RANGE_ANY, {512}},

    {OF_FISHEYE "imageSize", FISHEYE, AT(aperture), 2, RANGE_POSITIVE, {2048, 1024}},
    {OF_FISHEYE "fx", FISHEYE, AT(focal[0]), 1, RANGE_POSITIVE, {900}},
    {OF_FISHEYE "fy", FISHEYE, AT(focal[1]), 1, RANGE_POSITIVE, {800}},
    {OF_FISHEYE "cx", FISHEYE, AT(offset[0]), 1, RANGE_ANY, {1024}},
    {OF_FISHEYE "cy", FISHEYE, AT(offset[1]), 1, RANGE_ANY, {512}},
    {OF_FISHEYE "k1", FISHEYE, AT(terms[0]), 1, RANGE_ANY, {0.00245}},
    {OF_FISHEYE "k2", FISHEYE, AT(terms[1]), 1, RANGE_ANY, {0}},
    {OF_FISHEYE "k3", FISHEYE, AT(terms[2]), 1, RANGE_ANY, {0}},
    {OF_FISHEYE "k4", FISHEYE, AT(terms[3]), 1, RANGE_ANY, {0}},

    {OF_FTHETA "nominalWidth", FTHETA, AT(aperture[0]), 1, RANGE_POSITIVE, {1936}},
    {OF_FTHETA "nominalHeight", FTHETA, AT(aperture[1]), 1, RANGE_POSITIVE, {1216}},
    {OF_FTHETA "opticalCenter", FTHETA, AT(offset), 2, RANGE_ANY, {970.9424, 600.3748}},
    {OF_FTHETA "maxFov", FTHETA, AT(field), 1, RANGE_POSITIVE, {200}},
    {OF_FTHETA "k0", FTHETA, AT(terms[0]), 1, RANGE_ANY, {0}},
    {OF_FTHETA "k1", FTHETA, AT(terms[1]), 1, RANGE_POSITIVE, {0.00245}},
    {OF_FTHETA "k2", FTHETA, AT(terms[2]), 1, RANGE_ANY, {0}},
    {OF_FTHETA "k3", FTHETA, AT(terms[3]), 1, RANGE_ANY, {0}},
    {OF_FTHETA "k4", FTHETA, AT(terms[4]), 1, RANGE_ANY, {0}},
    {OF_FTHETA "k5", FTHETA, AT(terms[5]), 1, RANGE_ANY, {0}},

    {"fthetaWidth", OLDER, AT(aperture[0]), 1, RANGE_POSITIVE, {1936}},
    {"fthetaHeight", OLDER, AT(aperture[1]), 1, RANGE_POSITIVE, {1216}},
    {"fthetaCx", OLDER, AT(offset[0]), 1, RANGE_ANY, {970.9424}},
    {"fthetaCy", OLDER, AT(offset[1]), 1, RANGE_ANY, {600.3748}},
    {"fthetaMaxFov", OLDER, AT(field), 1, RANGE_POSITIVE, {200}},
    {"fthetaPolyA", OLDER, AT(terms[0]), 1, RANGE_ANY, {0}},
    {"fthetaPolyB", OLDER, AT(terms[1]), 1, RANGE_POSITIVE, {0.00245}},
    {"fthetaPolyC", OLDER, AT(terms[2]), 1, RANGE_ANY, {0}},
    {"fthetaPolyD", OLDER, AT(terms[3]), 1, RANGE_ANY, {0}},
    {"fthetaPolyE", OLDER, AT(terms[4]), 1, RANGE_ANY, {0}},
    {"fthetaPolyF", OLDER, AT(terms[5]), 1, RANGE_ANY, {0}},

    {"clippingRange", ALL, AT(clipping), 2, RANGE_CLIPPING, {1, 1e6}},
    /* These fallbacks suit lights whose intensities are near 1,000. */
    {"exposure", ALL, AT(stops), 1, RANGE_ANY, {0}},
    {"exposure:fStop", ALL, AT(f_stop), 1, RANGE_POSITIVE, {5}},
    {"exposure:iso", ALL, AT(iso), 1, RANGE_POSITIVE, {100}},
    {"exposure:time", ALL, AT(seconds), 1, RANGE_POSITIVE, {0.02}},
    {"exposure:responsivity", ALL, AT(responsivity), 1, RANGE_POSITIVE, {1.10267091}},
    {NULL, 0, 0, 0, RANGE_ANY, {0}}};
