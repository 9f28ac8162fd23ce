#include "modules/pixels/pixel_file.h"

static const RfTableType pixel_file_type = {"pixels", "Fired pixels, in any order",
                                            COLUMNS(PIXEL_FILE_COLUMNS)};

const RfFileTable pixels_file = {"pixels", FILE_EVENTS, &pixel_file_type,
                                 .required = "module row column charge",
                                 .identifiers = "module particle"};
