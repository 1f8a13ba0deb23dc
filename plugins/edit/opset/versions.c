#include "edit/opset/versions.h"

#include <stddef.h>

int64_t ir_version_for(int opset)
{
    static const struct {
        int first_opset;
        int64_t ir_version;
    } releases[] = {{28, 14}, {25, 13}, {24, 12}, {23, 11}, {21, 10}, {19, 9},
                    {15, 8},  {12, 7},  {11, 6},  {10, 5},  {9, 4}};

    for (size_t i = 0; i < sizeof releases / sizeof *releases; i++) {
        if (opset >= releases[i].first_opset)
            return releases[i].ir_version;
    }
    return 3;
}

int64_t ir_version_for_ml(int opset)
{
    if (opset >= 5)
        return 10;
    if (opset == 4)
        return 9;
    return opset == 3 ? 8 : 3;
}
