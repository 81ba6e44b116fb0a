#pragma once
#define LINE(v) (2 * (v) + 1)
