int shared_data = 1;
__thread int shared_tls;
int shared_function(void) { return shared_data; }
