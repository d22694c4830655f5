/* What starting any C program costs. */
int main(void) {
    return 0;
}
