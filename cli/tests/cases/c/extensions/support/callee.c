#include <linkage.h>

dynamic int step = 1;

void advance(by_value_result int position, by_name int times) { position += step * times * times; }
